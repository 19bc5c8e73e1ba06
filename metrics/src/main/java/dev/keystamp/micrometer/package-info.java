/** Keystamp's meters and observations for Micrometer. */
@NullMarked
package dev.keystamp.micrometer;

import org.jspecify.annotations.NullMarked;
