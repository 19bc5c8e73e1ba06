package dev.keystamp.examples;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.cache.configuration.FactoryBuilder;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryUpdatedListener;
import org.junit.jupiter.api.Test;

/** Runs the snippet of docs/reference/listeners.md. */
class ListenersPageTest extends ManualFixture {
  private static final BlockingQueue<List<User>> updates = new LinkedBlockingQueue<>();

  public static final class SearchIndexUpdater implements CacheEntryUpdatedListener<Long, User> {
    @Override
    public void onUpdated(Iterable<CacheEntryEvent<? extends Long, ? extends User>> events) {
      events.forEach(event -> updates.add(List.of(event.getOldValue(), event.getValue())));
    }
  }

  @Test
  void aListenerGetsTheOldAndTheNewValue() throws InterruptedException {
    var users = users();
    users.registerCacheEntryListener(
        new MutableCacheEntryListenerConfiguration<>(
            FactoryBuilder.factoryOf(SearchIndexUpdater.class),
            null, // no filter
            true, // with old values
            false)); // asynchronous

    users.put(7L, ADA);
    users.put(7L, RENAMED);

    assertThat(updates.poll(30, SECONDS)).containsExactly(ADA, RENAMED);
  }
}
