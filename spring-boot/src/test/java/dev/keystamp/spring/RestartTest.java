package dev.keystamp.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.DefaultResourceLoader;

/** As under devtools: the libraries stay loaded, and each context has its own {@code User}. */
class RestartTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  @TempDir static Path directory;

  @BeforeAll
  static void compile() throws Exception {
    compile("v1", "String name = \"Ada\";");
    compile("v2", "int age = 36; String name = \"Ada\";");
  }

  private static void compile(String version, String fields) throws Exception {
    Path source = Files.createDirectory(directory.resolve(version)).resolve("User.java");
    Files.writeString(source, "public class User { " + fields + " }");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null, null, null, "-proc:none", "-cp", directory.toString(), source.toString()))
        .isZero();
  }

  @BeforeEach
  void empty() {
    redis.get().flushAll();
  }

  private static ConfigurableApplicationContext start(String version) throws Exception {
    ClassLoader loader =
        new URLClassLoader(
            new URL[] {directory.resolve(version).toUri().toURL()},
            RestartTest.class.getClassLoader());
    return Apps.boot(
        new SpringApplicationBuilder(new DefaultResourceLoader(loader), Apps.Lean.class),
        "keystamp.url=" + redis.url(),
        Apps.PATIENT,
        "keystamp.defaults.near.max-entries=10");
  }

  private static Object newUser(ConfigurableApplicationContext context) throws Exception {
    return context.getClassLoader().loadClass("User").getConstructor().newInstance();
  }

  private static Object find(ConfigurableApplicationContext context, Object row) {
    return context.getBean(Shop.class).find(1L, () -> row);
  }

  @Test
  void aRestartKeepsTheEntriesAndGetsItsOwnClasses() throws Exception {
    Class<?> earlier;
    try (var first = start("v1")) {
      earlier = find(first, newUser(first)).getClass();
    }
    try (var second = start("v1")) {
      for (int read = 0; read < 20; read++) {
        assertThat(find(second, "ran").getClass())
            .isSameAs(newUser(second).getClass())
            .isNotSameAs(earlier);
      }
      Thread caller = Thread.currentThread();
      CompletableFuture<ClassLoader> inBackground = new CompletableFuture<>();
      second
          .getBean(Shop.class)
          .findLaterOnce(
              2L,
              () -> {
                // If Redis answers before the caller looks, the method runs on the caller's thread.
                Thread thread = Thread.currentThread();
                inBackground.complete(
                    thread == caller ? second.getClassLoader() : thread.getContextClassLoader());
                return CompletableFuture.completedFuture("row");
              })
          .join();
      assertThat(Apps.await(inBackground)).isSameAs(second.getClassLoader());
    }
  }

  @Test
  void twoShapesOfAClassMissAndStillInvalidateEachOther() throws Exception {
    try (var older = start("v1");
        var newer = start("v2")) {
      find(older, newUser(older));
      Object reloaded = newUser(newer);
      assertThat(find(newer, reloaded)).isSameAs(reloaded);
      assertThat(find(newer, "ran"))
          .hasSameClassAs(reloaded)
          .hasFieldOrPropertyWithValue("age", 36);
      older.getBean(Shop.class).delete(1L);
      assertThat(find(newer, "ran")).isEqualTo("ran");
    }
  }

  @Test
  void putIfAbsentReplacesAnotherShapeOfAClass() throws Exception {
    try (var older = start("v1");
        var newer = start("v2")) {
      find(older, newUser(older));
      Cache items = newer.getBean(CacheManager.class).getCache("items");

      assertThat(Apps.await(Apps.inBackground(() -> items.putIfAbsent(1L, "first")))).isNull();
      assertThat(items.putIfAbsent(1L, "second").get()).isEqualTo("first");
    }
  }
}
