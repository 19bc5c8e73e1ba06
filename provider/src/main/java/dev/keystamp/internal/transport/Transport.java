package dev.keystamp.internal.transport;

import java.util.List;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * The way to one Redis deployment, shared by all caches of a manager. It connects on first use.
 *
 * <p>Every method returns within the configured time-out, keeps the caller's interrupt flag and is
 * not cut short by it. A command that may have reached Redis is sent again only if its batcher is
 * {@link Batcher#repeatable() repeatable}.
 */
public interface Transport extends AutoCloseable {

  /** The cluster hash slot of a key. */
  static int slotOf(byte[] key) {
    return JedisClusterCRC16.getSlot(key);
  }

  /**
   * Tells whether the deployment is a cluster. The first answer is kept.
   *
   * @throws RedisAccessException if no server has answered yet and none answers now
   */
  boolean clustered();

  /**
   * Runs one item, merged with what other threads have waiting for the same batcher.
   *
   * @throws RedisAccessException if it failed
   */
  <Q, R> R call(Batcher<Q, R> batcher, Q item);

  /**
   * Runs the calls on all their nodes at once, and returns when each has a result or a failure.
   * Calls of one batcher run in list order. Callers bound the list, since one time-out covers it.
   */
  void run(List<? extends Call<?, ?>> calls);

  /**
   * Subscribes to a channel on the master of a slot, and again after every disconnection or change
   * of master. Returns at once, also while Redis is away.
   */
  Subscription subscribe(int slot, byte[] channel, Subscriber subscriber);

  /**
   * Names the node that is thought to serve a slot, for grouping and for display. Equal for slots
   * of one node.
   */
  String masterOf(int slot);

  /**
   * One slot for each master, in ascending order.
   *
   * @throws RedisAccessException if no server has answered yet and none answers now
   */
  List<Integer> masters();

  /**
   * Asks a slot's master who it is. The answer was given after this call began.
   *
   * @throws RedisAccessException if it failed
   */
  ServerIdentity identify(int slot);

  /**
   * The latest contact with a slot's master, which is asked four times a second from its first use
   * on.
   */
  Contact contactWith(int slot);

  /**
   * Adds a listener that runs after a slot has got another master, or a master another identity,
   * the first included. It runs on the thread that noticed, which it must not block.
   */
  void onMasterChange(Runnable listener);

  /** Tells whether a master that serves reads was last seen to refuse or hold back writes. */
  boolean writesRefused();

  /** Tells whether the circuit breaker of any node is open. */
  boolean breakerOpen();

  @Override
  void close();
}
