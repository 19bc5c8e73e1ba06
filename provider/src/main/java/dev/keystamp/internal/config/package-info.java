/** Reads, checks and freezes settings. */
@NullMarked
package dev.keystamp.internal.config;

import org.jspecify.annotations.NullMarked;
