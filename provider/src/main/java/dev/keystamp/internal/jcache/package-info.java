/** The JCache adapter: checks arguments, chooses an operation and shapes its result. */
@NullMarked
package dev.keystamp.internal.jcache;

import org.jspecify.annotations.NullMarked;
