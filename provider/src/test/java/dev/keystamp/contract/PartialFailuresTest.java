package dev.keystamp.contract;

import static dev.keystamp.contract.User.BY_TEAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryListener;
import javax.cache.event.CacheEntryListenerException;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;
import org.junit.jupiter.api.Test;

/** What a call leaves behind when a writer, a listener or a node fails in the middle of it. */
class PartialFailuresTest extends Contract {
  private static void listen(Cache<Long, User> cache, CacheEntryListener<Long, User> listener) {
    cache.registerCacheEntryListener(
        new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, true));
  }

  /** Like a mapper that stamps an entity before the database refuses it. */
  private static final class StampingWriter implements CacheWriter<Long, List<String>> {
    @Override
    public void write(Cache.Entry<? extends Long, ? extends List<String>> row) {
      row.getValue().add("stamp");
      throw new IllegalStateException("refused");
    }

    @Override
    public void writeAll(Collection<Cache.Entry<? extends Long, ? extends List<String>>> rows) {
      rows.forEach(this::write);
    }

    @Override
    public void delete(Object id) {}

    @Override
    public void deleteAll(Collection<?> ids) {}
  }

  @Test
  void aWriterThatChangesTheValueBeforeItThrowsStillFailsTheWrite() {
    KeystampCache<Long, List<String>> cache =
        open(
            new KeystampConfiguration<Long, List<String>>()
                .setCacheWriterFactory(StampingWriter::new)
                .setWriteThrough(true));

    assertThatThrownBy(() -> cache.put(7L, new ArrayList<>()))
        .isInstanceOf(CacheWriterException.class);
    assertThatThrownBy(() -> cache.putAll(Map.of(8L, new ArrayList<>(), 9L, new ArrayList<>())))
        .isInstanceOf(CacheWriterException.class);

    assertThat(keysOf(cache)).isEmpty();
  }

  @Test
  void rowsThatABulkWriterTookBeforeItThrewAreStoredAndCounted() {
    Backend database =
        new Backend() {
          @Override
          public void writeAll(Collection<Cache.Entry<? extends Long, ? extends User>> rows) {
            rows.clear();
            throw new IllegalStateException("could not close the statement");
          }
        };
    KeystampCache<Long, User> cache = open(database.writing(User.plain("statistics=true")));

    assertThatThrownBy(() -> cache.putAll(User.many(2))).isInstanceOf(CacheWriterException.class);

    assertThat(keysOf(cache)).hasSize(2);
    assertThat(Clients.statisticsOf(cache).getCachePuts()).isEqualTo(2);
  }

  @Test
  void aListenerThatThrowsCostsNoOtherKeyItsWrite() {
    KeystampCache<Long, User> holder = open(User.plain());
    KeystampCache<Long, User> cache = open(Policy.custom(User.plain()));
    holder.put(0L, User.of(0, 9));
    Gate gate = new Gate();
    Future<Integer> held = gate.hold(() -> holder.invoke(0L, (it, none) -> gate.pass(0)));
    CacheEntryCreatedListener<Long, User> failing =
        events -> {
          gate.finish(held);
          throw new IllegalStateException();
        };
    listen(cache, failing);

    assertThatThrownBy(() -> cache.putAll(User.many(2)))
        .isInstanceOf(CacheEntryListenerException.class);

    assertThat(holder.getAll(User.many(2).keySet())).isEqualTo(User.many(2));
  }

  @Test
  void aListenerThatThrowsStopsNoRemovalOfManyEntries() {
    KeystampCache<Long, User> cache = open(User.plain().addIndex(BY_TEAM));
    Map<Long, User> rows = User.many(2000);
    IllegalStateException failure = new IllegalStateException();
    CacheEntryRemovedListener<Long, User> failing =
        events -> {
          throw failure;
        };
    listen(cache, failing);

    for (Runnable removal :
        List.<Runnable>of(() -> cache.removeAllBy(BY_TEAM, "core"), cache::removeAll)) {
      cache.putAll(rows);

      assertThatThrownBy(removal::run).hasCause(failure);

      assertThat(cache.getAll(rows.keySet()).size()).isZero();
    }
  }

  @Test
  void aGroupIsGoneThoughOneNodeMissedTheFenceAndTheOthersTheRemoval() {
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.putAll(User.many(100));
    AtomicInteger nodes = new AtomicInteger();
    try {
      redis.onEach(
          node -> node.aclSetUser("default", nodes.getAndIncrement() == 0 ? "-evalsha" : "-zscan"));

      assertThatThrownBy(() -> cache.removeAllBy(BY_TEAM, "core"))
          .isInstanceOf(CacheException.class);
    } finally {
      redis.onEach(node -> node.aclSetUser("default", "+@all"));
    }

    assertThat(cache.getAll(User.many(100).keySet()).size()).isZero();
  }
}
