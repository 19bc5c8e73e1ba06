/** All that touches Debezium. */
@NullMarked
package dev.keystamp.cdc.internal.log;

import org.jspecify.annotations.NullMarked;
