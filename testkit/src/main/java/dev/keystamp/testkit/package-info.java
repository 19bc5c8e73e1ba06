/** Private Redis servers and a fault proxy for tests. */
@NullMarked
package dev.keystamp.testkit;

import org.jspecify.annotations.NullMarked;
