package dev.keystamp.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.keystamp.testkit.RedisServer;
import java.util.ArrayList;
import redis.clients.jedis.AbstractTransaction;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.csc.DefaultCache;
import redis.clients.jedis.params.SetParams;

/** What a careful user would write by hand: a Jedis pool, and Kryo with registered classes. */
final class HandWritten implements AutoCloseable {
  private static final int POOL = 32;
  private static final SetParams TTL = SetParams.setParams().ex(3600);
  private static final ThreadLocal<Kryo> KRYO =
      ThreadLocal.withInitial(
          () -> {
            Kryo kryo = new Kryo();
            kryo.register(User.class);
            kryo.register(ArrayList.class);
            return kryo;
          });

  private final RedisClient jedis;

  /** Optionally with Jedis's own client-side cache. */
  HandWritten(RedisServer server, boolean clientSideCache) {
    ConnectionPoolConfig pool = new ConnectionPoolConfig();
    pool.setMaxTotal(POOL);
    pool.setMaxIdle(POOL);
    var builder = RedisClient.builder().hostAndPort(server.host(), server.port()).poolConfig(pool);
    if (clientSideCache) {
      builder.clientConfig(DefaultJedisClientConfig.builder().resp3().build());
      builder.cache(
          new DefaultCache(2 * Users.COUNT) {
            /** Lets it run on a Redis older than 7.4. */
            @Override
            public boolean compatibilityMode() {
              return true;
            }
          });
    }
    jedis = builder.build();
    Users.forEach((id, user) -> putIndexed(user));
  }

  User get(Long id) {
    return decode(jedis.get(keyOf(id)));
  }

  User getByEmail(String email) {
    return decode(jedis.get(jedis.get(emailKey(email))));
  }

  void put(User user) {
    jedis.set(keyOf(user.id), encode(user), TTL);
  }

  void putIndexed(User user) {
    byte[] key = keyOf(user.id);
    byte[] value = encode(user);
    try (AbstractTransaction multi = jedis.multi()) {
      multi.set(key, value, TTL);
      multi.set(emailKey(user.email), key, TTL);
      multi.exec();
    }
  }

  private static byte[] keyOf(long id) {
    return ("user:" + id).getBytes(UTF_8);
  }

  private static byte[] emailKey(String email) {
    return ("email:" + email).getBytes(UTF_8);
  }

  private static byte[] encode(User user) {
    Output out = new Output(256, -1);
    KRYO.get().writeObject(out, user);
    return out.toBytes();
  }

  private static User decode(byte[] bytes) {
    return KRYO.get().readObject(new Input(bytes), User.class);
  }

  @Override
  public void close() {
    jedis.close();
  }
}
