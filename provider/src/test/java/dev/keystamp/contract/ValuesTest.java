package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.inBackground;
import static dev.keystamp.contract.Threads.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.Await;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What comes back equals what went in, in each manager's own classes. */
class ValuesTest extends Contract {
  @TempDir static Path classes;

  private static final class Account {
    final ReentrantLock guard = new ReentrantLock();
  }

  /** Two deploys of the class {@code shop.Item}. The second has gained a field. */
  @BeforeAll
  static void compile() throws IOException {
    Map<String, String> deploys = Map.of("old", "", "new", "String colour = \"red\";");
    for (Map.Entry<String, String> deploy : deploys.entrySet()) {
      Path directory = Files.createDirectories(classes.resolve(deploy.getKey()));
      String source = "package shop; public class Item { %s String name = \"pen\"; }";
      Path file =
          Files.writeString(directory.resolve("Item.java"), source.formatted(deploy.getValue()));
      String[] arguments = {"-proc:none", "-cp", "", "-d", directory.toString(), file.toString()};
      assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    }
  }

  private static URLClassLoader loaderOf(String deploy) throws IOException {
    URL[] path = {classes.resolve(deploy).toUri().toURL()};
    return new URLClassLoader(path, ValuesTest.class.getClassLoader());
  }

  private static Object itemOf(ClassLoader loader) throws ReflectiveOperationException {
    return loader.loadClass("shop.Item").getConstructor().newInstance();
  }

  private static KeystampConfiguration<Long, Object> untyped() {
    return new KeystampConfiguration<>();
  }

  private KeystampCache<Long, Object> openWith(
      ClassLoader loader, KeystampConfiguration<Long, Object> configuration) {
    return clients.manager(loader).createCache(Clients.CACHE, configuration);
  }

  @Test
  void deploysWithDifferentFieldsMissReloadAndInvalidateEachOther() throws Exception {
    try (URLClassLoader before = loaderOf("old");
        URLClassLoader after = loaderOf("new")) {
      KeystampCache<Long, Object> old = openWith(before, untyped());
      KeystampCache<Long, Object> current = openWith(after, untyped().setStatisticsEnabled(true));
      Object reloaded = itemOf(after);
      old.put(7L, itemOf(before));

      assertThat(current.get(7L)).isNull();
      assertThat(Clients.statisticsOf(current).getCacheMisses()).isEqualTo(1);
      assertThat(current.getOrLoad(7L, id -> reloaded)).isSameAs(reloaded);
      assertThat(current.get(7L)).usingRecursiveComparison().isEqualTo(reloaded);
      assertThat(old.get(7L)).isNull();

      old.invalidate(7L);
      assertThat(current.get(7L)).isNull();
      old.put(7L, itemOf(before));
      current.remove(7L);
      assertThat(old.get(7L)).isNull();
    }
  }

  @Test
  void aComparisonThatCannotDecodeTheEntryRemovesItForTheOtherDeploy() throws Exception {
    try (URLClassLoader before = loaderOf("old");
        URLClassLoader after = loaderOf("new")) {
      KeystampCache<Long, Object> old = openWith(before, untyped());
      KeystampCache<Long, Object> current = openWith(after, untyped());
      old.putAll(Map.of(7L, itemOf(before), 8L, itemOf(before)));

      assertThat(current.remove(7L, itemOf(after))).isFalse();
      assertThat(current.replace(8L, itemOf(after), "next")).isFalse();

      assertThat(old.getAll(Set.of(7L, 8L))).isEmpty();
    }
  }

  @Test
  void eachManagerGetsItsOwnClassFromTheNearCacheAndOnBackgroundThreads() throws Exception {
    try (URLClassLoader first = loaderOf("old");
        URLClassLoader second = loaderOf("old")) {
      CompletableFuture<List<ClassLoader>> heard = new CompletableFuture<>();
      CacheEntryCreatedListener<Long, Object> listener =
          events ->
              heard.complete(
                  List.of(
                      events.iterator().next().getValue().getClass().getClassLoader(),
                      Thread.currentThread().getContextClassLoader()));
      KeystampCache<Long, Object> writer = openWith(first, untyped().setNearMaxEntries(10));
      KeystampCache<Long, Object> reader = openWith(second, untyped().setNearMaxEntries(10));
      reader.registerCacheEntryListener(
          new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, false));

      Await.until(
          "an event",
          () -> {
            writer.remove(7L);
            writer.put(7L, resultOf(inBackground(() -> itemOf(first))));
            return heard.isDone();
          });

      assertThat(resultOf(heard)).containsExactly(second, second);
      for (int read = 0; read < 3; read++) {
        assertThat(writer.get(7L).getClass().getClassLoader()).isSameAs(first);
        assertThat(reader.get(7L).getClass().getClassLoader()).isSameAs(second);
      }
    }
  }

  @Test
  void theJdksAwkwardTypesComeBackEqual() {
    Timestamp nanos = new Timestamp(1_700_000_000_000L);
    nanos.setNanos(123_456_789);
    List<Object> values =
        List.of(
            Collections.unmodifiableList(new ArrayList<>(List.of(1, 2))),
            Collections.synchronizedMap(new HashMap<>(Map.of("a", 1L))),
            new EnumMap<>(Map.of(DayOfWeek.MONDAY, "first")),
            nanos,
            "compressed ".repeat(10_000),
            "",
            new byte[0]);
    KeystampCache<Long, Object> writer = open(untyped());
    KeystampCache<Long, Object> reader = open(untyped());
    for (Object value : values) {
      writer.put(7L, value);
      assertThat(reader.get(7L)).isEqualTo(value);
    }
    writer.put(7L, new AtomicLong(42));
    assertThat((AtomicLong) reader.get(7L)).hasValue(42);
  }

  @Test
  void aValueThatCannotBeStoredIsRefusedByClassAndFieldAndChangesNothing() {
    KeystampCache<Long, Object> cache = open(untyped());
    cache.put(7L, "kept");

    assertThatThrownBy(() -> cache.put(7L, new Account()))
        .hasMessageContainingAll("Account", "guard");
    assertThatThrownBy(() -> cache.putAll(Map.of(7L, "next", 8L, new Account())))
        .hasMessageContaining("guard");
    assertThatThrownBy(() -> cache.invoke(7L, setting(Account::new))).hasMessageContaining("guard");
    assertThat(cache.getOrLoad(8L, id -> new Account())).isInstanceOf(Account.class);
    assertThat(cache.containsKey(8L)).isFalse();

    assertThat(cache.get(7L)).isEqualTo("kept");
    assertThat(redis.dataKeys()).hasSize(1);
  }

  @Test
  void anUndecodableValueIsAMissAndTheNextOneOnTheThreadAHit() {
    KeystampCache<Long, User> cache = open(User.plain());
    cache.putAll(Map.of(7L, OLD, 8L, NEW));
    byte[] whole = redis.bytes(keyOf(7));
    for (int length = 0; length < whole.length; length++) {
      redis.write(keyOf(7), Arrays.copyOf(whole, length));

      assertThat(cache.get(7L)).isNull();
      assertThat(cache.get(8L)).isEqualTo(NEW);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10})
  void callersNeverShareAMutableValue(int nearEntries) {
    KeystampCache<Long, List<String>> cache =
        open(new KeystampConfiguration<Long, List<String>>().setNearMaxEntries(nearEntries));
    List<String> given = new ArrayList<>(List.of("a"));
    cache.put(7L, given);

    given.clear();
    cache.get(7L).clear();
    cache.get(7L).clear();
    cache.invoke(7L, (it, none) -> it.getValue().remove(0));
    cache.getOrLoad(8L, id -> new ArrayList<>(List.of("a"))).clear();

    assertThat(cache.getAll(Set.of(7L, 8L)).values()).containsExactly(List.of("a"), List.of("a"));
  }
}
