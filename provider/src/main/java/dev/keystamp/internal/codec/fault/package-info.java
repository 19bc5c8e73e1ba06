/** How an encoding or a decoding fails, and the limits beyond which it does. */
@NullMarked
package dev.keystamp.internal.codec.fault;

import org.jspecify.annotations.NullMarked;
