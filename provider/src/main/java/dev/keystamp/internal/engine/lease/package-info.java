/** Leases on keys, and waiting for them. */
@NullMarked
package dev.keystamp.internal.engine.lease;

import org.jspecify.annotations.NullMarked;
