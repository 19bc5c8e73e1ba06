package dev.keystamp.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.Change;
import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.Versioned;
import dev.keystamp.testkit.ChildJvm;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.Caching;
import org.junit.jupiter.api.Test;

/** Runs the snippets of the README and the guides, and checks what their text says of them. */
@SuppressWarnings("try") // A change only has to be open.
class ManualTest extends ManualFixture {
  record Product(String shop, String sku, Set<String> tags) {}

  record RowEvent(long id, User row, long rowVersion) {}

  @Test
  void readme() {
    User row = RENAMED;
    CacheManager manager = Caching.getCachingProvider().getCacheManager(); // Plain JCache so far.
    Index<User, String> byEmail = Index.unique("email", User::email);
    var configuration = new KeystampConfiguration<Long, User>().addIndex(byEmail);
    var users = manager.unwrap(KeystampCacheManager.class).createCache("users", configuration);

    User ada = users.getOrLoad(7L, database::findUser); // One load among all JVMs.
    User same = users.getBy(byEmail, "ada@example.org"); // The same entry, by email.
    try (Change change = users.changing(7L)) {
      database.updateAndCommit(row); // From here on, no JVM reads the old row.
    }

    assertThat(ada).isEqualTo(same).isEqualTo(ADA);
    assertThat(users.getBy(byEmail, ADA.email())).isNull();
  }

  @Test
  void theFirstProgramFindsItsEntryOnTheSecondRun() {
    String user = "User[id=7, email=ada@example.org]";
    for (String before : List.of("null", user)) {
      try (ChildJvm hello =
          ChildJvm.start(
              List.of("-Dkeystamp.url=" + redis.url(), "-Dkeystamp.timeout=20s"), Hello.class)) {
        assertThat(hello.readLine()).isEqualTo("before: " + before);
        assertThat(hello.readLine()).isEqualTo("after: " + user);
      }
    }
  }

  @Test
  void configuringInCode() {
    KeystampCache<Long, User> users =
        manager
            .unwrap(KeystampCacheManager.class)
            .createCache(
                "users",
                new KeystampConfiguration<Long, User>()
                    .setTypes(Long.class, User.class)
                    .setTtl(Duration.ofMinutes(10))
                    .set("on-outage", "continue"));

    users.put(7L, ADA);
    assertThat(secondsLeft()).isBetween(500L, 600L);
  }

  @Test
  void kindsOfIndex() {
    Index<Product, List<String>> bySku = Index.unique("sku", p -> List.of(p.shop(), p.sku()));
    Index<Product, String> byShop = Index.nonUnique("shop", Product::shop);
    Index<Product, String> byTag = Index.tags("tag", Product::tags);
    var products =
        manager.createCache(
            "products",
            new KeystampConfiguration<Long, Product>()
                .addIndex(bySku)
                .addIndex(byShop)
                .addIndex(byTag));
    Product tea = new Product("eu", "T-1", Set.of("sale", "new"));
    products.put(1L, tea);

    assertThat(products.getAllBy(byTag, "sale")).containsOnlyKeys(1L);
    products.put(2L, tea);
    assertThat(products.getBy(bySku, List.of("eu", "T-1"))).isEqualTo(tea);
    assertThat(products.get(1L)).as("the loser of a clash").isNull();
    assertThat(products.removeAllBy(byShop, "eu")).isOne();
  }

  @Test
  void loadingBySecondaryKey() {
    Index<User, String> byEmail = Index.unique("email", User::email);
    var users =
        manager.createCache("users", new KeystampConfiguration<Long, User>().addIndex(byEmail));

    User user = users.getOrLoadBy(byEmail, "ada@example.org", database::findByEmail, User::id);

    assertThat(users.get(7L)).isEqualTo(user).isEqualTo(ADA);
    users.getOrLoadBy(byEmail, "nobody", database::findByEmail, User::id);
    users.getOrLoadBy(byEmail, "nobody", database::findByEmail, User::id);
    assertThat(database.queries).as("an unknown email is remembered").isEqualTo(2);
  }

  @Test
  void changingATeam() {
    Index<User, String> byTeam = Index.nonUnique("team", User::team);
    var users =
        manager.createCache("users", new KeystampConfiguration<Long, User>().addIndex(byTeam));
    users.getOrLoad(7L, database::findUser);

    try (Change change = users.changingAllBy(byTeam, "core")) {
      database.renameTeamAndCommit("core", "platform");
    }

    assertThat(users.getOrLoad(7L, database::findUser).team()).isEqualTo("platform");
  }

  @Test
  void removingByAnIndexThatAWriterLackedEmptiesTheCache() {
    Index<User, String> byTeam = Index.nonUnique("team", User::team);
    var newDeploy =
        manager.createCache("users", new KeystampConfiguration<Long, User>().addIndex(byTeam));
    var oldDeploy =
        Caching.getCachingProvider()
            .getCacheManager(URI.create("keystamp:old"), null)
            .createCache("users", new KeystampConfiguration<Long, User>());
    oldDeploy.put(7L, ADA);
    newDeploy.put(8L, new User(8, "ops@example.org", "support"));

    assertThat(newDeploy.getAllBy(byTeam, "core")).isEmpty();
    newDeploy.removeAllBy(byTeam, "core");
    assertThat(newDeploy.getAll(Set.of(7L, 8L))).isEmpty();
  }

  @Test
  void compareAndSet() {
    var stock = manager.createCache("stock", new KeystampConfiguration<String, Integer>());
    long first = stock.putVersioned("tea", 5);

    Versioned<Integer> seen;
    do {
      seen = stock.getVersioned("tea");
    } while (seen != null && !stock.replaceIfVersion("tea", seen.version(), seen.value() - 1));

    assertThat(stock.get("tea")).isEqualTo(4);
    stock.clear();
    assertThat(stock.putVersioned("tea", 5)).isGreaterThan(first);
    assertThat(stock.replaceIfVersion("tea", first, 0)).isFalse();
  }

  @Test
  void changesOutOfOrder() {
    var users = users();
    apply(users, new RowEvent(7, RENAMED, 2));
    apply(users, new RowEvent(7, ADA, 1));
    assertThat(users.get(7L)).isEqualTo(RENAMED);
    users.put(7L, RENAMED);
    assertThat(users.putIfNewer(7L, ADA, 2)).as("a plain put keeps the row version").isFalse();

    apply(users, new RowEvent(7, null, 4));
    apply(users, new RowEvent(7, ADA, 3));
    assertThat(users.get(7L)).isNull();

    users.invalidate(7L);
    assertThat(users.putIfNewer(7L, ADA, 1)).as("the row version was forgotten").isTrue();
  }

  private static void apply(KeystampCache<Long, User> users, RowEvent change) {
    if (change.row() == null) {
      users.removeIfNewer(change.id(), change.rowVersion());
    } else {
      users.putIfNewer(change.id(), change.row(), change.rowVersion());
    }
  }

  @Test
  void cacheAside() {
    var users = users();

    User user = users.getOrLoad(7L, database::findUser);
    Map<Long, User> several = users.getAllOrLoad(List.of(7L, 8L, 9L), database::findUsers);

    assertThat(several).isEqualTo(Map.of(7L, user));
    assertThat(users.getOrLoad(8L, database::findUser)).isNull();
    assertThat(database.queries).isEqualTo(2);

    User row = RENAMED;
    try (Change change = users.changing(7L)) {
      database.updateAndCommit(row);
    }

    assertThat(users.getOrLoad(7L, database::findUser)).isEqualTo(RENAMED);
  }

  @Test
  void invalidatingBeforeTheCommitKeepsTheOldRow() {
    var users = users();
    users.invalidate(7L);
    users.getOrLoad(7L, database::findUser);
    database.updateAndCommit(RENAMED);

    assertThat(users.getOrLoad(7L, database::findUser)).isEqualTo(ADA);
  }

  @Test
  void anOutage() {
    var users = users();
    var lenient =
        manager.createCache(
            "lenient", new KeystampConfiguration<Long, User>().set("on-outage", "continue"));
    var strict =
        manager.createCache(
            "strict", new KeystampConfiguration<Long, User>().set("on-outage", "throw"));
    users.put(7L, RENAMED);
    redis.get().kill();

    assertThat(users.getOrLoad(7L, database::findUser)).isEqualTo(ADA);
    assertThat(users.containsKey(7L)).isFalse();
    assertThat(users.iterator().hasNext()).isFalse();
    assertThatThrownBy(() -> users.invalidate(7L)).isInstanceOf(CacheException.class);
    assertThatThrownBy(() -> strict.get(7L)).isInstanceOf(CacheException.class);

    users.changing(7L).close();
    assertThatThrownBy(() -> strict.changing(7L)).isInstanceOf(CacheException.class);
    lenient.put(7L, ADA);
    lenient.invalidate(7L);
    lenient.clear();
    lenient.removeAll();
    assertThat(lenient.removeAllBy(Index.nonUnique("team", User::team), "core")).isZero();
    assertThat(lenient.remove(7L)).isFalse();
    assertThat(lenient.putVersioned(7L, ADA)).isZero();
    assertThatThrownBy(() -> lenient.getAndPut(7L, ADA)).isInstanceOf(CacheException.class);
    assertThatThrownBy(() -> lenient.putIfNewer(7L, ADA, 1)).isInstanceOf(CacheException.class);
    assertThatThrownBy(() -> lenient.invoke(7L, (entry, arguments) -> 1))
        .isInstanceOf(CacheException.class);
  }

  @Test
  void aFullRedis() {
    var users = users();
    users.put(7L, RENAMED);
    users.put(8L, RENAMED);
    try (var client = redis.get().client()) {
      client.configSet("maxmemory", "1");
    }

    assertThat(users.get(7L)).isEqualTo(RENAMED);
    assertThatThrownBy(() -> users.put(7L, ADA)).hasMessageContaining("out of memory (OOM)");
    assertThat(users.getOrLoad(7L, database::findUser)).isEqualTo(ADA);
    assertThat(users.get(7L)).isNull();
    assertThat(users.remove(8L)).isTrue();
  }

  @Test
  void whatDecidesAnEntrysLife() {
    var users =
        manager.createCache(
            "users",
            new KeystampConfiguration<Long, User>().set("ttl", "none").set("ttl-jitter", "10%"));

    users.getOrLoad(7L, database::findUser);
    assertThat(users.containsKey(7L)).isTrue();
    assertThat(secondsLeft()).isBetween(3200L, 3600L);
    users.put(7L, ADA);
    assertThat(secondsLeft()).as("never expires").isEqualTo(-1);
    users.put(7L, ADA, Duration.ofDays(1));
    assertThat(secondsLeft()).as("without jitter").isBetween(86_360L, 86_400L);
  }

  private long secondsLeft() {
    try (var client = redis.get().client()) {
      return client.ttl(client.keys("*:7").iterator().next());
    }
  }
}
