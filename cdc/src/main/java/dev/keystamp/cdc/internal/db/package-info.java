/** What the follower knows of databases, through JDBC alone. */
@NullMarked
package dev.keystamp.cdc.internal.db;

import org.jspecify.annotations.NullMarked;
