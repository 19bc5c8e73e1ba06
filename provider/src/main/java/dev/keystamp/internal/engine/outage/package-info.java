/** What happens while Redis is away, and afterwards. */
@NullMarked
package dev.keystamp.internal.engine.outage;

import org.jspecify.annotations.NullMarked;
