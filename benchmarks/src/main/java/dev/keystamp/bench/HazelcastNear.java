package dev.keystamp.bench;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.CacheSimpleConfig;
import com.hazelcast.config.Config;
import com.hazelcast.config.EvictionConfig;
import com.hazelcast.config.NearCacheConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import javax.cache.Cache;

/**
 * A Hazelcast member on loopback, and a client with a near cache. Values use compact serialization,
 * which is faster than the Java serialization that Hazelcast would pick for this class.
 */
final class HazelcastNear implements AutoCloseable {
  private static final String NAME = "users";
  private static final String LOOPBACK = "127.0.0.1";

  final Cache<Long, User> cache;
  private final HazelcastInstance member;
  private final HazelcastInstance client;

  HazelcastNear() {
    Config config =
        new Config()
            .setProperty("hazelcast.phone.home.enabled", "false")
            .setProperty("hazelcast.socket.bind.any", "false")
            .setProperty("hazelcast.logging.type", "none");
    var network = config.getNetworkConfig().setPort(0);
    network.getInterfaces().setEnabled(true).addInterface(LOOPBACK);
    network.getJoin().getAutoDetectionConfig().setEnabled(false);
    network.getJoin().getMulticastConfig().setEnabled(false);
    config.addCacheConfig(
        new CacheSimpleConfig(NAME)
            .setEvictionConfig(new EvictionConfig().setSize(10 * Users.COUNT)));
    member = Hazelcast.newHazelcastInstance(config);

    ClientConfig clientConfig = new ClientConfig().setProperty("hazelcast.logging.type", "none");
    clientConfig.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
    clientConfig
        .getNetworkConfig()
        .addAddress(LOOPBACK + ":" + member.getCluster().getLocalMember().getAddress().getPort());
    clientConfig.getSerializationConfig().getCompactSerializationConfig().addClass(User.class);
    NearCacheConfig near = new NearCacheConfig(NAME);
    near.getEvictionConfig().setSize(2 * Users.COUNT);
    client = HazelcastClient.newHazelcastClient(clientConfig.addNearCacheConfig(near));
    cache = client.getCacheManager().getCache(NAME);
  }

  @Override
  public void close() {
    client.shutdown();
    member.shutdown();
  }
}
