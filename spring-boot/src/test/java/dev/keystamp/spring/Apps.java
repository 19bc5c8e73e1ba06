package dev.keystamp.spring;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;

/** Starts applications, and waits for things. */
final class Apps {
  /** On a loaded machine the default deadline would turn a hit into a miss. */
  static final String PATIENT = "keystamp.timeout=30s";

  static final String NO_DATABASE =
      "spring.autoconfigure.exclude="
          + "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration,"
          + "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";

  @Configuration(proxyBeanMethods = false)
  @EnableCaching(proxyTargetClass = true)
  static class Caching {}

  private Apps() {}

  static Properties patient() {
    Properties properties = new Properties();
    properties.setProperty("keystamp.timeout", "30s");
    properties.setProperty("keystamp.defaults.load.wait", "45s");
    return properties;
  }

  /** Spring without Boot, on a manager of its own. */
  static ConfigurableApplicationContext plain(String url, Class<?>... beans) {
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    context.registerBean(
        KeystampCacheManager.class,
        () -> new KeystampCachingProvider().getCacheManager(URI.create(url), null, patient()));
    context.registerBean(
        KeystampSpringCacheManager.class,
        () -> new KeystampSpringCacheManager(context.getBean(KeystampCacheManager.class)));
    context.register(Caching.class);
    context.register(beans);
    context.refresh();
    return context;
  }

  static ConfigurableApplicationContext boot(Class<?> application, String... properties) {
    return boot(new SpringApplicationBuilder(application), properties);
  }

  static ConfigurableApplicationContext boot(
      SpringApplicationBuilder builder, String... properties) {
    return builder
        .web(WebApplicationType.NONE)
        .bannerMode(Banner.Mode.OFF)
        .registerShutdownHook(false)
        .run(Arrays.stream(properties).map(property -> "--" + property).toArray(String[]::new));
  }

  static <T> Future<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  static <T> T await(Future<T> future) {
    try {
      return future.get(45, SECONDS);
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  static void eventually(BooleanSupplier condition) {
    long deadline = System.nanoTime() + SECONDS.toNanos(45);
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("time left").isPositive();
      new CompletableFuture<>().completeOnTimeout(true, 10, MILLISECONDS).join();
    }
  }

  /** The seconds left to the one entry of a cache whose key ends so. */
  static long ttl(RedisServer redis, String cache, String key) {
    List<String> found =
        redis.call(client -> client.keys("*")).stream()
            .filter(name -> name.contains(cache) && name.endsWith(key))
            .toList();
    assertThat(found).hasSize(1);
    return redis.call(client -> client.ttl(found.get(0)));
  }

  /** The commands that Redis runs for some work, as {@code name=count}. */
  static List<String> commandsOf(RedisServer redis, Runnable work) {
    redis.call(client -> client.configResetStat());
    work.run();
    Stream<String> lines = redis.call(client -> client.info("commandstats")).lines();
    return lines
        .filter(line -> line.startsWith("cmdstat_"))
        .map(line -> line.replaceAll("cmdstat_(.*):calls=(\\d+),.*", "$1=$2"))
        .filter(command -> !command.matches("(config|client|info|hello|ping).*"))
        .toList();
  }
}
