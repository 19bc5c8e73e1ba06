/** What keys and values both need to know about a class. */
@NullMarked
package dev.keystamp.internal.codec.reflect;

import org.jspecify.annotations.NullMarked;
