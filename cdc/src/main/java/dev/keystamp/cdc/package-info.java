/**
 * Follows a database's log, and invalidates what each change affects. With this module and one of
 * Debezium's connectors on the class path, {@code keystamp.follow.url} is all that it takes. {@link
 * dev.keystamp.cdc.Standalone} runs it as a process of its own.
 */
@NullMarked
package dev.keystamp.cdc;

import org.jspecify.annotations.NullMarked;
