/**
 * Time and threads. A manager has one {@link dev.keystamp.internal.concurrent.Scheduler}, and every
 * part that needs a timer, a thread or the time takes it in its constructor. Tests pass one that
 * they move by hand.
 *
 * <p>There is one timer thread and one pool. What keeps kinds of work apart is the {@link
 * dev.keystamp.internal.concurrent.Lane}: each has its own share of the pool, so work waits only
 * behind its own kind. A stuck loader or a long queue of chores cannot delay the renewal of a
 * lease.
 */
@NullMarked
package dev.keystamp.internal.concurrent;

import org.jspecify.annotations.NullMarked;
