package dev.keystamp.spi.inspect;

import java.util.List;

/**
 * All that any Redis client needs to invalidate keys of one cache. It calls {@code EVAL} with the
 * script, the keys, and two arguments: a key's type and its text. An answer that is a list names
 * the keys with which to call again. A number ends it, and is the milliseconds after which no near
 * cache serves the old value.
 *
 * @param version the version of that way of calling
 * @param keys the keys of the first call
 */
public record InvalidationScript(int version, String cache, List<String> keys, String script) {}
