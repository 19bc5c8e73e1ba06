/** Secondary keys. */
@NullMarked
package dev.keystamp.internal.engine.index;

import org.jspecify.annotations.NullMarked;
