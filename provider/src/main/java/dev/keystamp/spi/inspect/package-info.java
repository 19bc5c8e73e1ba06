/**
 * What a tool needs to look at caches in Redis and to repair them, without the application's
 * classes, indexes or schemas. Start at {@link dev.keystamp.spi.inspect.Inspector#of}.
 */
@NullMarked
package dev.keystamp.spi.inspect;

import org.jspecify.annotations.NullMarked;
