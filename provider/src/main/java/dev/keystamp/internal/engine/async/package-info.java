/**
 * Asynchronous calls, which run the same rules as blocking ones.
 *
 * <p>A call is checked and encoded on its caller's thread, and becomes a {@code Job} in its cache's
 * {@code AsyncQueue}. {@code CallOrder} says when it may start.
 *
 * <p>Reads of keys, and writes that Redis can decide alone, then have no thread of their own. A
 * {@code Gatherer} makes one bulk call of all that are waiting for the same node. Its thread sends
 * the pipeline, reads the replies and completes the stages. Connections block, so some thread has
 * to wait on the socket anyway; as that is this one, the engine needs no second, non-blocking form
 * of its rules, and a reply changes threads once less.
 *
 * <p>A call has a thread while it runs the application's code, waits for a lock or a load, looks up
 * an index, or is as large as a batch. Each kind of waiting has a lane of its own, so that one kind
 * cannot starve another.
 *
 * <p>Stages complete after the thread has given up the connection, its lane and the calls' places
 * in the order. So a callback may block, or wait for any other call: see {@code Completions}.
 */
@NullMarked
package dev.keystamp.internal.engine.async;

import org.jspecify.annotations.NullMarked;
