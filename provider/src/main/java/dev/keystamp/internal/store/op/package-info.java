/**
 * What can be asked of Redis, and what comes back. Each operation is a record in the file of its
 * family, and names the function that runs it in the Lua part of the same name.
 */
@NullMarked
package dev.keystamp.internal.store.op;

import org.jspecify.annotations.NullMarked;
