package dev.keystamp.testkit;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives JUnit Jupiter tests a private Redis.
 *
 * <pre>
 * &#64;RegisterExtension
 * static final RedisExtension&lt;RedisServer&gt; redis = RedisExtension.server();
 * </pre>
 *
 * <p>In a static field, the tests of the class share one deployment and its data. In an instance
 * field, each test has its own, which it may kill or freeze.
 *
 * @param <D> the topology
 */
public final class RedisExtension<D extends RedisDeployment>
    implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
  private final Supplier<D> starter;
  private volatile @Nullable Running<D> running;

  private record Running<T>(T deployment, String startedBy) {}

  private RedisExtension(Supplier<D> starter) {
    this.starter = starter;
  }

  /** Returns an extension for a single server with extra arguments. */
  public static RedisExtension<RedisServer> server(String... args) {
    return of(() -> RedisServer.start(args));
  }

  /** Returns an extension for any deployment, as in {@code of(() -> RedisCluster.start(3))}. */
  public static <D extends RedisDeployment> RedisExtension<D> of(Supplier<D> starter) {
    return new RedisExtension<>(starter);
  }

  /** Returns the running deployment. */
  public D get() {
    Running<D> current = running;
    if (current == null) {
      throw new IllegalStateException(
          "Redis is not running. Mark the field @RegisterExtension, and use it from a test or a"
              + " @BeforeEach method, or from a @BeforeAll method if the field is static.");
    }
    return current.deployment();
  }

  /** Returns the running deployment's URL. */
  public String url() {
    return get().url();
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    startIfStopped(context);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    startIfStopped(context);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    stopIfStartedBy(context);
  }

  @Override
  public void afterAll(ExtensionContext context) {
    stopIfStartedBy(context);
  }

  private void startIfStopped(ExtensionContext context) {
    if (running == null) {
      running = new Running<>(starter.get(), context.getUniqueId());
    }
  }

  private void stopIfStartedBy(ExtensionContext context) {
    Running<D> current = running;
    if (current != null && current.startedBy().equals(context.getUniqueId())) {
      running = null;
      current.deployment().close();
    }
  }
}
