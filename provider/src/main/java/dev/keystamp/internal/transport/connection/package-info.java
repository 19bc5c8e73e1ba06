/**
 * Single connections. Each is a Jedis {@code Connection}: Jedis logs in, selects the database, and
 * writes and parses the protocol, which is always RESP2. It gets its socket from us, since its own
 * has no deadline for writes.
 *
 * <p>From the bottom up, a connection is a {@code DeadlineChannel}, the JDK's TLS if that is
 * wanted, and Jedis. Nothing here retries or reconnects: a broken connection is closed, and its
 * user decides what may be sent again.
 *
 * <p>Credentials are never changed on an open connection. {@code LoginRenewal} marks the
 * connections whose login has been replaced, and each user opens a new one between two exchanges.
 * That one rule covers passwords, tokens and users, and subscribed connections, which cannot log in
 * again.
 */
@NullMarked
package dev.keystamp.internal.transport.connection;

import org.jspecify.annotations.NullMarked;
