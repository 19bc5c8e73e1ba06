package dev.keystamp.contract;

import static dev.keystamp.contract.User.BY_EMAIL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A user's names are text, never a pattern, a hash tag or a separator. */
class NamesTest extends Contract {
  private static final List<String> NAMES =
      List.of(
          "a",
          "a*",
          "*",
          "?",
          "[a]",
          "\\",
          "a\\",
          "{a}",
          "{}",
          "}{",
          "a:b",
          "a%3Ab",
          "a,b",
          "a=b",
          "\"",
          "a\nb",
          "a b",
          "#",
          "%",
          "$1",
          "\u00e9\ud83d\ude00",
          "\ud83d",
          "\ud83e",
          "\0",
          "");

  private static User userOf(String name) {
    return new User(7, name, name, NAMES.indexOf(name));
  }

  /** Each cache holds its own entry only, and clearing it leaves those that come after it. */
  private void assertApart(Map<String, KeystampCache<Long, User>> caches) {
    caches.forEach((name, cache) -> cache.put(7L, userOf(name)));
    caches.forEach(
        (name, cache) -> {
          assertThat(cache.get(7L)).as(name).isEqualTo(userOf(name));
          assertThat(keysOf(cache)).as(name).containsExactly(7L);
          cache.getCacheManager().destroyCache(cache.getName());
        });
    assertThat(redis.keys()).isEmpty();
  }

  @Test
  void cacheNames() {
    KeystampCacheManager manager = clients.manager();
    Map<String, KeystampCache<Long, User>> caches = new LinkedHashMap<>();
    for (String name : NAMES) {
      caches.put(name, manager.createCache(name, User.plain("statistics=on", "management=on")));
    }
    KeystampCache<Long, User> any = caches.get("a");
    assertThat(Clients.beansOf(any, "*").size()).isGreaterThan(NAMES.size());

    assertApart(caches);

    assertThat(Clients.beansOf(any, "*")).isEmpty();
  }

  @Test
  void prefixes() {
    Map<String, KeystampCache<Long, User>> caches = new LinkedHashMap<>();
    for (String name : List.of("a", "a*", "*", "?", "[a]", "a\\", "{a}", "{}", "a:b", "%")) {
      caches.put(name, clients.open(User.plain(), "prefix=" + name));
    }
    caches.put("a,b", clients.manager("prefix=a").createCache("b:users", User.plain()));
    assertApart(caches);
  }

  @Test
  void indexNamesAndKeys() {
    KeystampConfiguration<Long, User> configuration = User.plain();
    Map<String, Index<User, String>> indexes = new LinkedHashMap<>();
    for (String name : NAMES.subList(0, NAMES.size() - 1)) {
      indexes.put(name, Index.nonUnique(name, user -> name.equals(user.team()) ? name : null));
      configuration.addIndex(indexes.get(name));
    }
    KeystampCache<Long, User> cache = open(configuration.addIndex(BY_EMAIL));
    NAMES.forEach(name -> cache.put((long) NAMES.indexOf(name), userOf(name)));

    indexes.forEach(
        (name, index) -> {
          assertThat(cache.getBy(BY_EMAIL, name)).as(name).isEqualTo(userOf(name));
          assertThat(cache.getAllBy(index, name).values()).as(name).containsOnly(userOf(name));
          assertThat(cache.removeAllBy(index, name)).as(name).isEqualTo(1);
        });

    assertThat(cache.getBy(BY_EMAIL, "")).isEqualTo(userOf(""));
  }

  @Test
  void stringKeys() {
    KeystampCache<String, String> cache = open(new KeystampConfiguration<>());
    NAMES.forEach(name -> cache.put(name, name));

    assertThat(keysOf(cache)).containsExactlyInAnyOrderElementsOf(NAMES);
    NAMES.forEach(name -> assertThat(cache.get(name)).isEqualTo(name));
  }
}
