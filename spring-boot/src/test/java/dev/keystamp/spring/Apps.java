package dev.keystamp.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisServer;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.util.ClassUtils;

/** Starts applications, and waits for things. */
final class Apps {
  /** On a loaded machine the default deadline would turn a hit into a miss. */
  static final String PATIENT = "keystamp.timeout=30s";

  /** R2DBC is on the class path for one test, which sets it up by hand. */
  static final String NO_R2DBC =
      "spring.autoconfigure.exclude="
          + "org.springframework.boot.autoconfigure.r2dbc.R2dbcAutoConfiguration,"
          + "org.springframework.boot.r2dbc.autoconfigure.R2dbcAutoConfiguration";

  static final String NO_DATABASE =
      NO_R2DBC
          + ",org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration"
          + ",org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";

  @Configuration(proxyBeanMethods = false)
  @EnableCaching(proxyTargetClass = true)
  static class Caching {}

  /** The starter without the rest of Boot's auto-configuration, which starts faster. */
  @ImportAutoConfiguration({
    KeystampAutoConfiguration.class,
    org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration.class
  })
  @Import({Caching.class, Shop.class})
  static class Lean {}

  private Apps() {}

  static Properties patient() {
    Properties properties = new Properties();
    properties.setProperty("keystamp.timeout", "30s");
    properties.setProperty("keystamp.defaults.load.wait", "45s");
    return properties;
  }

  /** Spring without Boot, on a manager of its own. */
  static ConfigurableApplicationContext plain(String url, Class<?>... beans) {
    AnnotationConfigApplicationContext context = unstarted(url);
    context.register(Caching.class);
    context.register(beans);
    context.refresh();
    return context;
  }

  /** A context with nothing but the cache managers. */
  static AnnotationConfigApplicationContext unstarted(String url, String... settings) {
    Properties properties = patient();
    Stream.of(settings).forEach(each -> properties.put(each.split("=")[0], each.split("=")[1]));
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    context.registerBean(
        KeystampCacheManager.class,
        () -> new KeystampCachingProvider().getCacheManager(URI.create(url), null, properties));
    context.registerBean(
        KeystampSpringCacheManager.class,
        () -> new KeystampSpringCacheManager(context.getBean(KeystampCacheManager.class)));
    return context;
  }

  /** {@link Lean} with more beans. */
  static ConfigurableApplicationContext lean(List<Object> beans, String... properties) {
    ApplicationContextInitializer<GenericApplicationContext> adding =
        context ->
            beans.forEach(
                bean ->
                    context.getBeanFactory().registerSingleton("own" + beans.indexOf(bean), bean));
    return boot(new SpringApplicationBuilder(Lean.class).initializers(adding), properties);
  }

  /** Whichever of these types the running line of Boot has. */
  static Class<?> bootType(String... names) {
    return Stream.of(names)
        .map(name -> "org.springframework.boot." + name)
        .filter(name -> ClassUtils.isPresent(name, null))
        .map(name -> ClassUtils.resolveClassName(name, null))
        .findFirst()
        .orElseThrow();
  }

  /** Each method gives its answer, or hands its argument to it if that is a consumer. */
  @SuppressWarnings("unchecked")
  static Object implement(Class<?> type, Map<String, Object> answers) {
    Object identity = new Object();
    return Proxy.newProxyInstance(
        type.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, args) -> {
          if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals") ? proxy == args[0] : method.invoke(identity);
          }
          if (answers.get(method.getName()) instanceof Consumer<?> body) {
            ((Consumer<Object>) body).accept(args[0]);
            return null;
          }
          return answers.get(method.getName());
        });
  }

  /** What a cache holds, as seen from a thread without a transaction. */
  static Object cached(ApplicationContext context, String cache, Object key) {
    return await(
        inBackground(
            () -> context.getBean(CacheManager.class).getCache(cache).get(key, Object.class)));
  }

  /** Runs work to its end on a thread without a transaction. */
  static void elsewhere(Runnable work) {
    await(inBackground(Executors.callable(work)));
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

  /** The seconds left to the one entry of a cache whose key ends so. */
  static long ttl(RedisServer redis, String cache, String key) {
    List<String> found =
        redis.call(client -> client.keys("*")).stream()
            .filter(name -> name.contains(cache) && name.endsWith(key))
            .toList();
    assertThat(found).hasSize(1);
    // The lowest flag marks a load's lease, which its fill replaces.
    Await.until(
        "the fill",
        () -> (redis.call(client -> client.get(found.get(0).getBytes(UTF_8)))[1] & 1) == 0);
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
