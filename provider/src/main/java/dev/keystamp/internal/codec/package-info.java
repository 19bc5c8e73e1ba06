/** Canonical keys, Kryo values and the envelope around them. */
@NullMarked
package dev.keystamp.internal.codec;

import org.jspecify.annotations.NullMarked;
