package dev.keystamp.internal.store;

import dev.keystamp.RedisRefusedException;
import dev.keystamp.RedisSetupException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Dialect;
import dev.keystamp.internal.store.layout.Spelling;
import dev.keystamp.internal.transport.Subscription;
import dev.keystamp.internal.transport.Transport;
import java.time.Duration;

/** Learns a server's dialect from scripts that store nothing. */
final class DialectTrials {
  private static final Duration SUBSCRIBING = Duration.ofSeconds(1);

  private final Transport transport;
  private final Servers servers;
  private final byte[] root;
  private final byte[] key;
  private final int slot;

  /** Takes the start of all the manager's keys, and one of them that has a hash tag. */
  DialectTrials(Transport transport, byte[] root, byte[] key) {
    this.transport = transport;
    this.servers = new Servers(transport);
    this.root = root;
    this.key = key;
    this.slot = Transport.slotOf(key);
  }

  /**
   * Asks the server now.
   *
   * @throws RedisUnavailableException if it does not answer
   */
  Dialect run() {
    Spelling spelling = new Spelling(refuses(key, "{other}"), refuses(key, "x".repeat(4097)));
    boolean hidesShards = !transport.clustered() && refuses(root, "{#other}");
    return new Dialect(
        spelling,
        hidesShards || !spelling.equals(Spelling.PLAIN),
        !tellsSubscribers() && publishCounts());
  }

  private boolean refuses(byte[] start, String rest) {
    try {
      servers.ask(slot, "EVAL", "return 1", 2, key, Bytes.join(start, Bytes.of(rest)));
      return false;
    } catch (RedisRefusedException e) {
      return true;
    }
  }

  private boolean tellsSubscribers() {
    return isPositive("return #redis.pcall('PUBSUB', 'NUMSUB', KEYS[1])");
  }

  /** A proxy may keep its subscribers to itself, and then a count of 0 would prove nothing. */
  private boolean publishCounts() {
    try (Subscription trial = transport.subscribe(slot, key, message -> {})) {
      return trial.awaitActive(SUBSCRIBING)
          && isPositive("return redis.call('PUBLISH', KEYS[1], '')");
    }
  }

  private boolean isPositive(String script) {
    try {
      return servers.ask(slot, "EVAL", script, 1, key).orElse(0L) instanceof Long count
          && count > 0;
    } catch (RedisRefusedException | RedisSetupException e) {
      return false;
    }
  }
}
