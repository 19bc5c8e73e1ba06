/** The layout of keys in Redis, and the scripts that change them. */
@NullMarked
package dev.keystamp.internal.store;

import org.jspecify.annotations.NullMarked;
