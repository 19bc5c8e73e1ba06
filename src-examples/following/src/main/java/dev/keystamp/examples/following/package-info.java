/** A cache that follows a table, and has no code for invalidation. */
@NullMarked
package dev.keystamp.examples.following;

import org.jspecify.annotations.NullMarked;
