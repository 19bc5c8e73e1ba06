/** Database transactions. */
@NullMarked
package dev.keystamp.internal.engine.tx;

import org.jspecify.annotations.NullMarked;
