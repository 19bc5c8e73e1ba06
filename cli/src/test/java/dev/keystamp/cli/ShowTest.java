package dev.keystamp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.spi.inspect.Inspector;
import dev.keystamp.spi.observe.Monitor;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import javax.cache.CacheManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class ShowTest extends Application {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  @Override
  RedisDeployment deployment() {
    return redis.get();
  }

  @Test
  void needsTheApplicationsClassesOnlyForFields(@TempDir Path classes) throws Exception {
    Path source = classes.resolve("Order.java");
    Files.writeString(source, "package shop; public record Order(String item) {}");
    ToolProvider.getSystemJavaCompiler()
        .run(null, null, null, "-proc:none", "-d", classes.toString(), source.toString());
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()});
        CacheManager shop =
            new KeystampCachingProvider().getCacheManager(URI.create(redis.url()), loader)) {
      Object order = loader.loadClass("shop.Order").getConstructor(String.class).newInstance("tea");
      shop.createCache("orders", new KeystampConfiguration<>()).put(order, order);
    }
    String key = keystamp("keys", "orders").exits(0).out().strip();

    assertThat(key).isEqualTo("#shop.Order(item='tea')");
    assertThat(keystamp("show", "orders", key).exits(0).out())
        .containsPattern("class +shop.Order")
        .contains("Give --class-path");
    assertThat(keystamp("show", "orders", key, "--class-path", classes.toString()).exits(0).out())
        .contains("\"item\": \"tea\"");
    keystamp("show", "orders", key, "--class-path", classes.resolve("no").toString()).exits(2);
  }

  @Test
  void anyValueIsSafeToPrint() {
    KeystampCache<Object, Object> cache = cache("bell\007");
    String hostile = "\033]0;title\007\177" + (char) 0x9b + (char) 0x202e;
    List<Object> cyclic = new ArrayList<>(List.of(Double.NaN, Map.of(1, new int[] {2})));
    cyclic.add(cyclic);
    cache.put("text", hostile);
    cache.put("cyclic", cyclic);
    cache.put("large", new ArrayList<>(Collections.nCopies(50_000, 1)));

    assertThat(keystamp("list").exits(0).out()).contains("bell\\" + "u0007");
    assertThat(keystamp("show", "bell\007", "text").exits(0).out()).contains("title");
    assertThat(keystamp("show", "bell\007", "text", "--json").exits(0).column("value"))
        .containsExactly(hostile);
    assertThat(keystamp("show", "bell\007", "cyclic", "--json").exits(0).out())
        .contains("[\"NaN\",[{\"key\":1,\"value\":[2]}],\"(cycle)\"]");
    assertThat(keystamp("show", "bell\007", "large", "--json").exits(0).out())
        .contains("(more is left out)")
        .hasSizeLessThan(25_000);
  }

  enum Attribute {
    NAME,
    PASSWORD
  }

  @Test
  void aPasswordIsHiddenInEveryKindOfHolder() {
    cache("holders")
        .put(
            "all",
            List.of(
                Map.of(Attribute.NAME, "ada", Attribute.PASSWORD, ADA.password()),
                Map.of(1, "one", "password", ADA.password()),
                new AtomicReference<>(ADA),
                new AtomicReferenceArray<>(new User[] {ADA})));

    assertThat(keystamp("show", "holders", "all").exits(0).out())
        .contains("ada", "one", ADA.email(), "(hidden)")
        .doesNotContain(ADA.password());
  }

  @Test
  void showsANumberWhoseFieldsAreClosed() {
    LongAdder visits = new LongAdder();
    visits.add(42);
    cache("numbers").put("visits", List.of(visits));

    assertThat(keystamp("show", "numbers", "visits", "--json").exits(0).out())
        .contains("\"value\":[42]");
  }

  @Test
  void aCollectionThatCannotBeReadLeavesTheRestToBeShown() {
    List<Object> unloaded =
        new AbstractList<>() {
          @Override
          public Object get(int index) {
            throw new IllegalStateException("no session");
          }

          @Override
          public int size() {
            throw new IllegalStateException("no session");
          }
        };

    assertThat(new Fields().treeOf(List.of("before", unloaded, "after")).toString())
        .contains("before", "throws IllegalStateException", "after");
  }

  @Test
  void tellsWhyARecordIsNotServed() {
    KeystampCache<Long, User> users = users();
    users.getOrLoad(9L, id -> null);
    assertThat(users.get(9L)).isNull();
    redis.get().call(client -> client.del(client.keys("*email:eve*").iterator().next()));

    assertThat(keystamp("show", "users", "9", "--json").exits(0).column("state"))
        .containsExactly("absent");
    assertThat(keystamp("show", "users", "3", "--json").exits(0).column("state"))
        .containsExactly("expired");
    keystamp("show", "users", "8").exits(1);
  }

  @Test
  void readsTheApplicationsSettingsFileAndKeepsToItsPrefix(@TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("my cache.properties");
    Files.writeString(
        file,
        "keystamp.url=%s\nkeystamp.prefix=keystamp:eu\nkeystamp.defaults.tti=1h\nkeystamp.defaults.near.max-entries=5\nkeystamp.defaults.near.max-bytes=1MB\n"
            .formatted(redis.url()));
    cache("outer").put(1L, "a");
    try (var inner =
        new KeystampCachingProvider().getCacheManager(file.toUri(), null, new Properties())) {
      inner.createCache("inner", new KeystampConfiguration<>()).put(1L, "b", Duration.ofMinutes(1));
    }

    assertThat(keystamp("list", "--json").exits(0).column("cache")).containsExactly("outer");
    try (ChildJvm jvm = ChildJvm.start(Main.class, "-s", file.toString(), "show", "inner", "1")) {
      assertThat(jvm.readLine()).endsWith("1L");
      assertThat(jvm.awaitExit()).isZero();
    }
    Run again = keystamp("show", "inner", "1", "--prefix", "keystamp:eu", "--json").exits(0);
    assertThat(again.json().get(0).get("ttlMillis").getAsLong()).isLessThanOrEqualTo(60_000);
  }

  @Test
  void aLongScanReportsProgress() {
    users();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal = new Terminal(new ByteArrayOutputStream(), err, () -> false);
    Session session = new Session(Inspector.of(manager), Monitor.of(manager), null, terminal);

    ListCommand.survey(session, new Progress(terminal, Duration.ZERO));

    assertThat(err.toString(UTF_8)).contains("Scanning " + redis.get().address(), "of 1 caches");
  }
}
