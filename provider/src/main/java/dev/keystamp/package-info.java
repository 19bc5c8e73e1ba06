/** Keystamp's public API: JCache on Redis, with secondary keys, versions and safe loading. */
@NullMarked
package dev.keystamp;

import org.jspecify.annotations.NullMarked;
