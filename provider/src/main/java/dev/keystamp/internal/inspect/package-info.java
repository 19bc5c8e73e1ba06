/**
 * The inspection SPI, for tools that have none of the application's classes.
 *
 * <p>Nothing here judges a record or builds a key. The store's scripts say what is live, and
 * removals go through an engine, as the application's do. A tool does not know the application's
 * schema, so it opens one engine for each schema that it finds in the records.
 */
@NullMarked
package dev.keystamp.internal.inspect;

import org.jspecify.annotations.NullMarked;
