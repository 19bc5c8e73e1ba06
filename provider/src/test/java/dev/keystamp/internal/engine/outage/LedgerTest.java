package dev.keystamp.internal.engine.outage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.internal.store.layout.Dialect;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Owed;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Debts are kept key by key up to a bound in bytes, and then the largest ledger gives way. */
class LedgerTest {
  private static final long LIMIT = 1 << 20;

  private final LedgerBudget budget = new LedgerBudget(LIMIT);
  private final Ledger busy = ledgerOf("busy");
  private final Ledger calm = ledgerOf("calm");

  private Ledger ledgerOf(String cache) {
    ClientIdentity caller = new ClientIdentity(1, 0, List.of(), Duration.ofSeconds(1), 0);
    return new Ledger(
        new Partition(new Layout("p", cache, () -> Dialect.PLAIN), 0, 1, caller, null) {}, budget);
  }

  private static RedisKey owe(Ledger ledger, String name, long moment) {
    RedisKey key = ledger.partition().entry(Bytes.of(name));
    ledger.add(new Debt(new Owed.Entry(key, Owed.Reach.LOADED_OR_OLDER), moment, moment));
    return key;
  }

  @Test
  void aKeyThatFailsAgainTakesNoMoreRoom() {
    RedisKey key = owe(busy, "7", 1);
    long once = budget.used();
    LongStream.range(2, 100_000).forEach(moment -> owe(busy, "7", moment));

    assertThat(budget.used()).isEqualTo(once);
    assertThat(busy.debtOf(key).moment).isEqualTo(99_999);

    busy.settle(busy.debtOf(key));
    assertThat(budget.used()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 10_000})
  void pastTheBoundOneDebtStandsForAllOfTheLargestLedger(int keyLength) {
    RedisKey spared = owe(calm, "1", 0);
    long moment = 0;
    while (!busy.hasWide() && moment < LIMIT) {
      owe(busy, ++moment + "k".repeat(keyLength), moment);
      assertThat(budget.used()).isLessThanOrEqualTo(LIMIT);
    }

    assertThat(moment).isBetween(LIMIT / (keyLength + 300), LIMIT / keyLength);
    Debt all = busy.all().findFirst().orElseThrow();
    assertThat(busy.size()).isOne();
    assertThat(all.owed)
        .isEqualTo(new Owed.Everything(busy.partition(), Owed.Reach.LOADED_OR_OLDER));
    assertThat(all.moment).isEqualTo(moment);
    assertThat(calm.debtOf(spared)).isNotNull();
    assertThat(calm.hasWide()).isFalse();
  }
}
