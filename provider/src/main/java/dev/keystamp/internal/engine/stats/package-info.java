/** JCache's statistics, and who hears of the rest. */
@NullMarked
package dev.keystamp.internal.engine.stats;

import org.jspecify.annotations.NullMarked;
