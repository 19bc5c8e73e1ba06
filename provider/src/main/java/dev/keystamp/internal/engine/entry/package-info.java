/** What a cache is made from, and how its keys, values and lives are encoded. */
@NullMarked
package dev.keystamp.internal.engine.entry;

import org.jspecify.annotations.NullMarked;
