/** The transport's parts put together. */
@NullMarked
package dev.keystamp.internal.transport.shared;

import org.jspecify.annotations.NullMarked;
