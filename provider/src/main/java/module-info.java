/**
 * A JCache provider on Redis. Open each package that holds cached keys or values to this module.
 *
 * @provides javax.cache.spi.CachingProvider
 * @uses dev.keystamp.KeyMapper
 * @uses dev.keystamp.KryoCustomizer
 * @uses dev.keystamp.spi.follow.Follower
 */
// JCache's API, Kryo and Jedis are automatic modules.
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module dev.keystamp {
  requires transitive cache.api;
  requires transitive com.esotericsoftware.kryo;
  requires static transitive org.jspecify;
  requires com.github.benmanes.caffeine;
  requires java.management;
  requires java.sql;
  requires java.xml;
  requires org.lz4.java;
  requires org.objenesis;
  requires org.slf4j;
  requires redis.clients.jedis;

  // Objenesis makes objects without a constructor through this, and cannot say so itself.
  requires jdk.unsupported;

  exports dev.keystamp;
  exports dev.keystamp.spi;
  exports dev.keystamp.spi.follow;
  exports dev.keystamp.spi.inspect;
  exports dev.keystamp.spi.observe;

  uses dev.keystamp.KeyMapper;
  uses dev.keystamp.KryoCustomizer;
  uses dev.keystamp.spi.follow.Follower;
  uses javax.cache.spi.CachingProvider;

  provides javax.cache.spi.CachingProvider with
      dev.keystamp.KeystampCachingProvider;
}
