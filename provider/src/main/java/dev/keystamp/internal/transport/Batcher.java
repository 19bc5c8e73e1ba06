package dev.keystamp.internal.transport;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns items into one Redis command. Waiting items of the same instance are merged. Its methods
 * run on whichever thread holds the connection, so they never block or call user code.
 *
 * @param <Q> an item
 * @param <R> an item's result
 */
public interface Batcher<Q, R> {

  /** The hash slot of all keys that the command names. */
  int slot();

  /** Whether running the command twice does no harm, as with a read. */
  boolean repeatable();

  /** Whether these writes may run in any order, so that all their commands can leave together. */
  default boolean commute(List<Q> items) {
    return false;
  }

  /** The most items that one command may carry. */
  int maxItems();

  /** Roughly how many bytes the item adds to the command. */
  int weight(Q item);

  /** Builds the command for the server that it is about to reach, anew for each attempt. */
  Command command(List<Q> items, ServerIdentity server);

  /**
   * Splits the reply into one result an item. A reply is made of {@code byte[]}, {@code Long},
   * {@code List} and null. An error reply never arrives here: it fails the items.
   */
  List<R> results(List<Q> items, @Nullable Object reply, ServerIdentity server);
}
