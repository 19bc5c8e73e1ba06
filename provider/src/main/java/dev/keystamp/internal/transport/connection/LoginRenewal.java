package dev.keystamp.internal.transport.connection;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisSetupException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.config.ConnectionSettings.Login;
import dev.keystamp.internal.transport.Transport;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks for the credentials regularly, and marks the connections that logged in with older ones.
 * Their users replace them between two exchanges, so a server that hangs up when a token expires
 * finds none in use. Credentials that a server does not accept yet replace nothing on it.
 */
final class LoginRenewal {
  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);

  private final Supplier<Login> logins;
  private final BiFunction<Address, Login, Connection> connect;
  private final PeriodicTask task;
  private final Map<Connection, Login> open = new ConcurrentHashMap<>();

  LoginRenewal(
      Scheduler scheduler,
      Duration interval,
      Supplier<Login> logins,
      BiFunction<Address, Login, Connection> connect) {
    this.logins = logins;
    this.connect = connect;
    task = scheduler.every(interval, Lane.CONNECTIONS, this::renew);
  }

  void watch(Connection connection, Login login) {
    open.keySet().removeIf(Connection::closed);
    open.put(connection, login);
    task.start();
  }

  void close() {
    task.close();
  }

  /** A connection that opens after the question may hold a newer token, so it is left alone. */
  private void renew() {
    Map<Connection, Login> earlier = Map.copyOf(open);
    try {
      Login current = logins.get();
      earlier.keySet().stream()
          .filter(old -> !old.closed() && !old.loginOutdated() && !current.equals(earlier.get(old)))
          .collect(Collectors.groupingBy(Connection::address))
          .forEach((address, connections) -> outdate(connections, address, current));
    } catch (RedisSetupException e) {
      warn(e);
    }
  }

  private void outdate(List<Connection> connections, Address address, Login current) {
    try {
      connect.apply(address, current).close();
      connections.forEach(Connection::outdateLogin);
    } catch (RedisSetupException e) {
      warn(e);
    } catch (RedisAccessException e) {
      LOG.debug("Cannot try the new credentials", e);
    }
  }

  private static void warn(RedisSetupException failure) {
    LOG.warn(
        "Open connections keep their old credentials: {}",
        failure.getMessage(),
        failure.getCause());
  }
}
