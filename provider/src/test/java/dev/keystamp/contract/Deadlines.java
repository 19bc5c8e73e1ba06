package dev.keystamp.contract;

import redis.clients.jedis.Jedis;

/** What {@code PEXPIRETIME} answers, which Redis 6.2 lacks. */
public final class Deadlines {
  private static final String SCRIPT =
      """
      local function now()
        local time = redis.call('TIME')
        return time[1] * 1000 + math.floor(time[2] / 1000)
      end
      for _ = 1, 1000 do
        local before, left = now(), redis.call('PTTL', KEYS[1])
        if now() == before then
          return left < 0 and left or before + left
        end
      end
      """;

  private Deadlines() {}

  /** The time at which a key expires, in milliseconds of the server's clock. */
  public static long of(Jedis server, String key) {
    return (Long) server.eval(SCRIPT, 1, key);
  }
}
