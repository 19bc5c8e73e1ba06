/** Chooses each class's serializer, and holds what concerns a value as a whole. */
@NullMarked
package dev.keystamp.internal.codec.value;

import org.jspecify.annotations.NullMarked;
