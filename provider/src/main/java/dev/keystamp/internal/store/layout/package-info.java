/** The stored format: the names of keys and channels, and the bytes of records. */
@NullMarked
package dev.keystamp.internal.store.layout;

import org.jspecify.annotations.NullMarked;
