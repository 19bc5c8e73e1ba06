/** Decides which classes stored bytes may name. */
@NullMarked
package dev.keystamp.internal.codec.guard;

import org.jspecify.annotations.NullMarked;
