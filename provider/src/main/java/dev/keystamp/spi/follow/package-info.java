/**
 * Following a database's log. Integrations, metrics and health checks use {@link
 * dev.keystamp.spi.follow.Following}. The module {@code keystamp-cdc} is the {@link
 * dev.keystamp.spi.follow.Follower}, and sees Redis as a {@link dev.keystamp.spi.follow.Feed}.
 */
@NullMarked
package dev.keystamp.spi.follow;

import org.jspecify.annotations.NullMarked;
