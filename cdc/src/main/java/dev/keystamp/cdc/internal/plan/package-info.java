/** From what the JVMs wish and what the catalog says to the keys that a change affects. */
@NullMarked
package dev.keystamp.cdc.internal.plan;

import org.jspecify.annotations.NullMarked;
