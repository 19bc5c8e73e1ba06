package dev.keystamp.testkit;

import java.util.List;
import redis.clients.jedis.Jedis;

/** A private Redis of any topology, so that one test can run against all of them. */
public interface RedisDeployment extends AutoCloseable {

  /** Returns the address in the form that {@code keystamp.url} takes, with the password if any. */
  String url();

  /** Returns the servers that take writes now. */
  List<RedisServer> masters();

  /** Deletes every key on every master. */
  default void flushAll() {
    for (RedisServer master : masters()) {
      try (Jedis client = master.client()) {
        client.flushAll();
      }
    }
  }

  /** Kills every process and deletes its files. Closing twice is harmless. */
  @Override
  void close();
}
