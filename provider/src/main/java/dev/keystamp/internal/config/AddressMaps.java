package dev.keystamp.internal.config;

import static dev.keystamp.internal.config.Parsers.require;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.HostAndPortMapper;

/** The ways of turning an address that Redis announces into one that can be reached. */
final class AddressMaps {
  private AddressMaps() {}

  static UnaryOperator<Address> read(MergedSettings merged, ClassLoader loader) {
    SettingValue mapper = merged.get(Setting.ADDRESS_MAPPER);
    mapper.exclude(merged.get(Setting.ADDRESS_MAP));
    if (mapper.isEmpty()) {
      return merged.get(Setting.ADDRESS_MAP, AddressMaps::parse);
    }
    HostAndPortMapper custom =
        Instances.of(mapper, HostAndPortMapper.class, HostAndPortMapper.class.getName(), loader);
    return address -> {
      HostAndPort mapped = custom.getHostAndPort(new HostAndPort(address.host(), address.port()));
      return mapped == null ? address : new Address(mapped.getHost(), mapped.getPort());
    };
  }

  /** Port 0 stands for one that was left out: any port on the left, the same one on the right. */
  private static UnaryOperator<Address> parse(String text) {
    Map<Address, Address> targets = new HashMap<>();
    for (String pair : text.split(",", -1)) {
      if (!pair.isBlank()) {
        String[] sides = pair.split("=", -1);
        require(sides.length == 2, "expected pairs such as 10.0.0.1:6379=localhost:7001");
        Address announced = RedisUrl.address(sides[0].strip(), 0);
        Address earlier = targets.put(announced, RedisUrl.address(sides[1].strip(), 0));
        require(earlier == null, "it maps " + sides[0].strip() + " twice");
      }
    }
    return address -> {
      Address forHost = targets.getOrDefault(new Address(address.host(), 0), address);
      Address target = targets.getOrDefault(address, forHost);
      return target.port() == 0 ? new Address(target.host(), address.port()) : target;
    };
  }
}
