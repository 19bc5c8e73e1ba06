/** Walks over a cache, and the ways to empty it. */
@NullMarked
package dev.keystamp.internal.engine.scan;

import org.jspecify.annotations.NullMarked;
