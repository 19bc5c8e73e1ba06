package dev.keystamp.internal.store.layout;

import java.time.Duration;
import java.util.List;

/**
 * One open cache as the scripts see it.
 *
 * @param id tells it from all others, in any JVM; never 0
 * @param schema the hash of its schema, or 0
 * @param indexes the indexes that it maintains
 * @param timeout after how long it gives up on a call
 * @param database the number of its Redis database
 */
public record ClientIdentity(
    long id, int schema, List<IndexName> indexes, Duration timeout, int database) {}
