package dev.keystamp.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A real server or cluster that clients reach only through proxies, which refuse what a rented
 * service would. {@link #masters} are the servers themselves, so a test can still inspect them.
 *
 * <pre>
 * ImitatedService.over(RedisServer.start(), ServiceProfile.REDIS_SOFTWARE.restrictions())
 * </pre>
 *
 * <p>The servers must not use TLS. A cluster must have {@code CONFIG}, and no replicas.
 */
public final class ImitatedService implements RedisDeployment {
  private final RedisDeployment deployment;
  private final List<RedisServer> masters;
  private final List<ServiceProxy> proxies = new ArrayList<>();

  private ImitatedService(RedisDeployment deployment) {
    this.deployment = deployment;
    this.masters = deployment.masters();
  }

  /** Takes over a running deployment, and closes it in the end. */
  public static ImitatedService over(RedisDeployment deployment, Set<Restriction> restrictions) {
    ImitatedService service = new ImitatedService(deployment);
    try {
      ServiceRules rules = new ServiceRules(restrictions);
      service.masters.forEach(master -> service.proxies.add(ServiceProxy.start(master, rules)));
      if (deployment instanceof RedisCluster) {
        service.announceProxies();
      }
      return service;
    } catch (RuntimeException e) {
      service.close();
      throw e;
    }
  }

  private void announceProxies() {
    for (int i = 0; i < masters.size(); i++) {
      String port = Integer.toString(proxies.get(i).port());
      for (var setting :
          Map.of("cluster-announce-ip", Loopback.HOST, "cluster-announce-port", port).entrySet()) {
        masters.get(i).call(client -> client.configSet(setting.getKey(), setting.getValue()));
      }
    }
    for (RedisServer master : masters) {
      Await.until(
          master + " to know the proxies",
          () -> {
            String nodes = master.call(client -> client.clusterNodes());
            return proxies.stream().allMatch(proxy -> nodes.contains(":" + proxy.port() + "@"));
          });
    }
  }

  @Override
  public String url() {
    return masters.get(0).urlThrough(proxies.get(0).port());
  }

  @Override
  public List<RedisServer> masters() {
    return masters;
  }

  @Override
  public void close() {
    proxies.forEach(ServiceProxy::close);
    deployment.close();
  }
}
