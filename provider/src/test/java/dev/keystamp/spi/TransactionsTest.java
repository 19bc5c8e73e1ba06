package dev.keystamp.spi;

import static dev.keystamp.spi.Clients.Client.later;
import static dev.keystamp.spi.Transaction.Outcome.COMMITTED;
import static dev.keystamp.spi.Transaction.Outcome.ROLLED_BACK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.spi.Clients.Client;
import dev.keystamp.spi.Lookup.OnMiss;
import dev.keystamp.spi.NewEntry.Group;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import javax.cache.Cache;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final Group TAG = Group.tag("tag");

  private final Clients clients = new Clients();
  private Client reader;
  private Client writer;

  @BeforeEach
  void openTwoClients() {
    redis.get().flushAll();
    reader = clients.open(redis.url());
    writer = clients.open(redis.url());
  }

  @AfterEach
  void close() {
    clients.close();
  }

  private Object stored(Object key) {
    return reader.cache().get(key);
  }

  private Set<String> keys(String pattern) {
    return redis.get().call(jedis -> jedis.keys(pattern));
  }

  private void lose(String pattern) {
    assertThat(keys(pattern)).isNotEmpty().allMatch(key -> redis.get().call(j -> j.del(key)) == 1);
  }

  private OptionalLong lastChange(Object key) {
    return reader.access().lastChanges(List.of(key)).get(0);
  }

  @Test
  void aFillIsRefusedOnlyForTheKeyThatChanged() throws Exception {
    Thread.sleep(500); // Far enough from the journal's start for a slow reply not to matter.
    long began = System.nanoTime();
    writer.evicting("changed").complete(COMMITTED);

    assertThat(reader.fill("changed", "old", began)).isFalse();
    assertThat(reader.fill("other", "v", began)).isTrue();
    assertThat(reader.fill("changed", "new", later())).isTrue();
    assertThat(reader.fill("changed", "again", later())).isFalse();
    assertThat(stored("changed")).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"*#", "*#journal", "*:row", "*"})
  void losingAKeyLetsNoOldFillIn(String lost) {
    long began = System.nanoTime();
    writer.putting("row", "new").complete(COMMITTED);
    assertThat(stored("row")).isEqualTo("new");
    lose(lost);

    var token = reader.access().in(reader.manager().begin(began)).tokenFor("row", true);
    assertThat(token.fill(NewEntry.of("old")).toCompletableFuture().join()).isFalse();
    assertThat(stored("row")).isIn("new", null);
    assertThat(lastChange("row").orElse(Long.MAX_VALUE))
        .isGreaterThanOrEqualTo(reader.access().timeAt(began));
  }

  @Test
  void aJournalThatOverflowsLetsNoOldFillIn() {
    long began = System.nanoTime();
    writer.cache().invalidate("row");
    writer.cache().invalidateAll(LongStream.range(0, Format.JOURNAL_KEYS).boxed().toList());

    assertThat(reader.fill("row", "old", began)).isFalse();
    assertThat(reader.fill("row", "new", later())).isTrue();
  }

  @Test
  void aKeyStaysEmptyUntilItsLastHolderHasLeft() {
    Transaction first = writer.putting("row", "first");
    Transaction second = reader.putting("row", "second");

    first.complete(COMMITTED);
    assertThat(reader.fill("row", "old", later())).isFalse();
    assertThat(lastChange("row")).isEmpty();

    second.complete(COMMITTED);
    assertThat(stored("row")).isNull();
    assertThat(keys("*#h:*")).isEmpty();
    assertThat(reader.fill("row", "new", later())).isTrue();
  }

  @Test
  void aHolderThatDiedIsForgottenWhileOthersComeAndGo() throws Exception {
    Client dying = clients.open(redis.url(), "lease.time=20ms");
    dying.evicting("row");
    Transaction living = reader.evicting("row");
    dying.cache().close();
    Thread.sleep(400);
    living.complete(COMMITTED);

    assertThat(reader.fill("row", "new", later())).isTrue();
  }

  @Test
  void aHoldLastsForAsLongAsItsTransaction() throws Exception {
    Transaction slow =
        clients
            .open(redis.url(), "lease.time=80ms")
            .prepared(
                view -> {
                  view.evict(List.of("row"));
                  view.evictGroup(TAG);
                });
    Thread.sleep(1200);
    assertThat(reader.fill("row", "old", System.nanoTime())).isFalse();
    assertThat(reader.cache().getOrLoad("row", key -> "old")).isEqualTo("old");
    var token = reader.access().lookUp("tagged", OnMiss.LOAD).token();
    assertThat(token.fill(NewEntry.<Object>of("old").in(TAG)).toCompletableFuture().join())
        .isFalse();
    assertThat(stored("row")).isNull();

    slow.complete(COMMITTED);
    assertThat(reader.fill("row", NewEntry.<Object>of("new").in(TAG), later())).isTrue();
  }

  @Test
  void losingTheListOfHoldersEndsNoHold() {
    List<Transaction> holders = List.of(writer.evicting("row"), writer.evicting("row"));
    lose("*#h:*");
    reader.putting("row", "value").complete(COMMITTED);

    assertThat(reader.fill("row", "old", later())).isFalse();
    holders.forEach(holder -> holder.complete(ROLLED_BACK));
  }

  @Test
  void aHolderWhoseHoldWasLostRemovesWhatIsThere() {
    Transaction lost = writer.putting("row", "mine");
    lose("*:row");
    assertThat(reader.fill("row", "old", later())).isFalse();
    assertThat(reader.cache().getOrLoad("row", key -> "old")).isEqualTo("old");
    assertThat(stored("row")).isNull();
    assertThat(lastChange("row")).isEmpty();
    reader.putting("row", "other").complete(COMMITTED);
    assertThat(stored("row")).isEqualTo("other");

    lost.complete(COMMITTED);
    assertThat(stored("row")).isNull();
  }

  @Test
  void aHoldOutlastsAClearButStoresNothingAfterIt() {
    Transaction holder = writer.putting("row", "mine");
    reader.cache().clear();

    assertThat(reader.fill("row", "old", later())).isFalse();
    holder.complete(COMMITTED);
    assertThat(reader.fill("row", "new", later())).isTrue();
  }

  @Test
  void theWholeCacheStaysEmptyUntilItsLastHolderHasLeft() {
    assertThat(reader.fill("row", "old", later())).isTrue();
    Transaction first = writer.prepared(CacheView::clear);
    Transaction second = reader.prepared(CacheView::clear);
    assertThat(stored("row")).isNull();

    first.complete(COMMITTED);
    assertThat(reader.fill("row", "old", later())).isFalse();
    writer.putting("row", "mine").complete(COMMITTED);
    assertThat(stored("row")).isNull();

    long began = System.nanoTime();
    second.complete(COMMITTED);
    assertThat(reader.fill("other", "old", began)).isFalse();
    assertThat(reader.fill("row", "new", later())).isTrue();
  }

  @Test
  void aHeldGroupIsEmptiedHoweverLargeAndOthersStay() {
    for (long key = 0; key < 700; key++) {
      reader.access().put(key, NewEntry.<Object>of("old").in(TAG));
    }
    reader.access().put("other", NewEntry.<Object>of("v").in(Group.tag("other")));
    Transaction holder = writer.prepared(view -> view.evictGroup(TAG));

    assertThat(reader.cache().getAll(LongStream.range(0, 700).boxed().collect(Collectors.toSet())))
        .isEmpty();
    assertThat(stored("other")).isEqualTo("v");
    holder.complete(COMMITTED);
  }

  @Test
  void theLastChangeIsStoredUntilTheNextOne() {
    long before = writer.access().timeAt(System.nanoTime());
    writer.evicting("table").complete(COMMITTED);
    long changed = lastChange("table").orElseThrow();
    assertThat(changed).isBetween(before, reader.access().timeAt(later()));
    assertThat(stored("table")).isEqualTo(changed);

    writer.evicting("other").complete(COMMITTED);
    lose("*:table");
    assertThat(lastChange("table")).hasValue(changed);
    assertThat(stored("table")).isEqualTo(changed);

    Transaction holder = writer.evicting("table");
    assertThat(stored("table")).isNull();
    holder.complete(COMMITTED);
  }

  @Test
  void aValueThatCannotBeEncodedEvicts() {
    reader.cache().put("row", "old");
    writer.putting("row", Thread.currentThread()).complete(COMMITTED);

    assertThat(reader.fill("row", "new", later())).isTrue();
  }

  @Test
  void anEntryThatCannotBeDecodedMakesWayForAFill() {
    reader.fill("row", "text", later());
    KeystampCacheManager manager = clients.manager(redis.url());
    Cache<Object, Long> numbers =
        manager.createCache(
            "rows", new KeystampConfiguration<Object, Long>().setTypes(Object.class, Long.class));
    Lookup<Long> miss =
        CacheAccess.of(numbers)
            .in(ManagerAccess.of(manager).begin(later()))
            .lookUp("row", OnMiss.LOAD);

    assertThat(miss.token().fill(NewEntry.of(7L)).toCompletableFuture().join()).isTrue();
  }

  @Test
  void aTransactionAloneSeesItsChangesUntilItCommits() {
    reader.cache().putAll(Map.of("put", "old", "evicted", "old", "same", "old"));
    Transaction transaction = writer.manager().begin(later());
    CacheView<Object, Object> view = writer.access().in(transaction);
    view.put("put", NewEntry.of("new"));
    view.evict(List.of("evicted"));
    view.lookUp("loaded", OnMiss.LOAD_ONCE).token().fill(NewEntry.of("uncommitted"));

    assertThat(view.lookUpAll(List.of("put", "same", "evicted"), OnMiss.NOTHING))
        .extracting(Lookup::value)
        .containsExactly("new", "old", null);
    assertThat(view.lookUp("loaded", OnMiss.LOAD_ONCE).value()).isEqualTo("uncommitted");
    assertThat(reader.cache().getAll(Set.of("put", "evicted", "loaded")))
        .isEqualTo(Map.of("put", "old", "evicted", "old"));

    transaction.prepare();
    transaction.complete(COMMITTED);
    assertThat(writer.cache().getAll(Set.of("put", "evicted", "loaded")))
        .isEqualTo(Map.of("put", "new", "loaded", "uncommitted"));
  }

  @Test
  void aTransactionDoesNotReadBackALoadThatAnotherHasReplaced() {
    Transaction transaction = reader.manager().begin(System.nanoTime());
    transaction.noteWrite();
    CacheView<Object, Object> view = reader.access().in(transaction);
    view.lookUp("row", OnMiss.LOAD).token().fill(NewEntry.of("old"));
    writer.cache().invalidate("row");

    assertThat(view.lookUp("row", OnMiss.LOAD).status()).isEqualTo(Lookup.Status.MISS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ROLLED_BACK", "UNKNOWN", "savepoint"})
  void nothingIsStoredThatMayNotHaveBeenCommitted(String end) {
    Transaction transaction = writer.manager().begin(later());
    CacheView<Object, Object> view = writer.access().in(transaction);
    view.put("put", NewEntry.of("new"));
    view.lookUp("loaded", OnMiss.LOAD).token().fill(NewEntry.of("new"));
    if (end.equals("savepoint")) {
      transaction.rolledBackToSavepoint();
    }
    transaction.prepare();
    transaction.complete(end.equals("savepoint") ? COMMITTED : Transaction.Outcome.valueOf(end));

    assertThat(writer.cache().getAll(Set.of("put", "loaded"))).isEmpty();
    assertThat(reader.fill("put", "v", later())).isTrue();
  }

  @Test
  void aPutThatWasNeverHeldIsStoredUnlessAnotherWriterCameFirst() {
    Transaction alone = writer.manager().begin(later());
    writer.access().in(alone).put("alone", NewEntry.of("v"));
    alone.complete(COMMITTED);
    assertThat(stored("alone")).isEqualTo("v");

    Transaction overtaken = writer.manager().begin(System.nanoTime());
    reader.cache().put("raced", "maybe later");
    writer.access().in(overtaken).put("raced", NewEntry.of("maybe earlier"));
    overtaken.complete(COMMITTED);
    assertThat(stored("raced")).isNull();
  }
}
