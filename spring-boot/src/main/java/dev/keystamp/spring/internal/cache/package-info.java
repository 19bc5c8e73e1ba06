/** Spring's {@code Cache} on one of Keystamp's. */
@NullMarked
package dev.keystamp.spring.internal.cache;

import org.jspecify.annotations.NullMarked;
