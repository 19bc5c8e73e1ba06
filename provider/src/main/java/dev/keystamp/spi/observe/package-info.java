/**
 * What a running manager tells a metrics library or a health check. Start at {@link
 * dev.keystamp.spi.observe.Monitor#of}.
 */
@NullMarked
package dev.keystamp.spi.observe;

import org.jspecify.annotations.NullMarked;
