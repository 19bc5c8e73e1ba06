/** Times Keystamp beside its peers. {@code scripts/bench} runs it. */
@NullMarked
package dev.keystamp.bench;

import org.jspecify.annotations.NullMarked;
