/** Shared connections, topology, deadlines, the circuit breaker and subscriptions. */
@NullMarked
package dev.keystamp.internal.transport;

import org.jspecify.annotations.NullMarked;
