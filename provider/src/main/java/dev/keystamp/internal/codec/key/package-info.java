/**
 * Keys as canonical text: equal keys give the same text in every JVM, and unequal keys never do.
 *
 * <p>Kryo plays no part, since its bytes follow how an object is built and not what it equals.
 */
@NullMarked
package dev.keystamp.internal.codec.key;

import org.jspecify.annotations.NullMarked;
