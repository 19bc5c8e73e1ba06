/** Changes, from the decision to the commit. */
@NullMarked
package dev.keystamp.internal.engine.write;

import org.jspecify.annotations.NullMarked;
