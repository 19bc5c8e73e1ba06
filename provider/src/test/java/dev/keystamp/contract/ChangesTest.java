package dev.keystamp.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.Change;
import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.Await;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import javax.cache.integration.CacheLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plain code that tells the cache of a change before its commit, or fills with a bare put. */
class ChangesTest extends Contract {
  private static final User OTHER = new User(8, "other@example.org", "sales", 1);

  @Test
  void nothingThatIsLoadedDuringAChangeIsStored() {
    KeystampCache<Long, User> writer = open(User.indexed());
    KeystampCache<Long, User> reader = open(User.indexed("near.max-entries=10"));
    for (Supplier<Change> changing :
        List.<Supplier<Change>>of(
            () -> writer.changing(7L),
            () -> writer.changingAll(List.of(6L, 7L)),
            () -> writer.changingAllBy(User.BY_TEAM, "core"))) {
      writer.putAll(Map.of(7L, OLD, 8L, OTHER));
      assertThat(reader.get(7L)).isEqualTo(OLD);
      Gate gate = new Gate();
      Future<User> late;
      try (Change change = changing.get()) {
        assertThat(reader.get(7L)).isNull();
        assertThat(reader.getOrLoad(7L, id -> OLD)).isEqualTo(OLD);
        assertThat(reader.get(7L)).isNull();
        late = gate.hold(() -> reader.getOrLoad(7L, id -> gate.pass(OLD)));
      }
      gate.finish(late);
      assertThat(reader.get(7L)).isNull();
      assertThat(reader.get(8L)).isEqualTo(OTHER);
      assertThat(reader.getOrLoad(7L, id -> NEW)).isEqualTo(NEW);
      assertThat(reader.get(7L)).isEqualTo(NEW);
    }
  }

  @Test
  void aPutAfterAMissIsAFillIfTheCacheSaysSo() {
    KeystampCache<Long, User> reader = open(User.plain("put-after-miss=fill"));
    KeystampCache<Long, User> writer = open(User.plain());
    writer.invalidate(0L);
    Await.until(
        "a fill to be stored",
        () -> {
          boolean stored = reader.get(1L) != null;
          reader.put(1L, OLD);
          return stored;
        });

    assertThat(reader.get(7L)).isNull();
    writer.remove(7L);
    reader.put(7L, OLD);
    assertThat(reader.containsKey(7L)).isFalse();

    reader.put(7L, NEW);
    assertThat(writer.get(7L)).as("a put that follows no miss").isEqualTo(NEW);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aProcessorThatReadsThroughIsVoidedWithItsGroup(boolean writes) {
    Gate gate = new Gate();
    CacheLoader<Long, User> loader =
        new CacheLoader<>() {
          @Override
          public User load(Long key) {
            return gate.pass(OLD);
          }

          @Override
          public Map<Long, User> loadAll(Iterable<? extends Long> keys) {
            return noLoad(keys);
          }
        };
    KeystampCache<Long, User> reader =
        open(User.indexed().setCacheLoaderFactory(() -> loader).setReadThrough(true));
    KeystampCache<Long, User> writer = open(User.indexed());
    Future<User> read =
        gate.hold(
            () ->
                reader.invoke(
                    7L,
                    (entry, arguments) -> {
                      User row = entry.getValue();
                      if (writes) {
                        entry.setValue(row);
                      }
                      return row;
                    }));

    writer.removeAllBy(User.BY_TEAM, "core");

    assertThat(gate.finish(read)).isEqualTo(OLD);
    assertThat(reader.containsKey(7L)).isFalse();
  }
}
