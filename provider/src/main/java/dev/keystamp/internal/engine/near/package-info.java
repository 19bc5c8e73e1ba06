/** The near cache. */
@NullMarked
package dev.keystamp.internal.engine.near;

import org.jspecify.annotations.NullMarked;
