package dev.keystamp.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.FillToken;
import dev.keystamp.spi.Lookup;
import dev.keystamp.spi.Lookup.OnMiss;
import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spi.NewEntry;
import dev.keystamp.spi.Transaction;
import dev.keystamp.spi.Transaction.Outcome;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs the snippets of docs/reference/spi.md. */
class SpiPageTest extends ManualFixture {
  @Test
  void aCachedMethodLoadsOnce() {
    CacheAccess<Long, User> access = CacheAccess.of(users());

    assertThat(find(access, 7)).isEqualTo(ADA);
    assertThat(find(access, 7)).isEqualTo(ADA);
    assertThat(find(access, 8)).isNull();
    assertThat(find(access, 8)).isNull();
    assertThat(database.queries).isEqualTo(2);
  }

  @Test
  void aTransactionEvictsWhatItChanges() {
    CacheAccess<Long, User> access = CacheAccess.of(users());
    access.keepJournal();
    find(access, 7);
    User row = RENAMED;

    Transaction transaction = ManagerAccess.of(manager).begin(System.nanoTime());
    Outcome outcome = Outcome.UNKNOWN;
    try {
      access.in(transaction).evict(List.of(7L)); // Only noted.
      transaction.prepare(); // Holds all that was noted.
      database.updateAndCommit(row);
      outcome = Outcome.COMMITTED;
    } finally {
      transaction.complete(outcome); // Releases it, and never throws.
    }

    assertThat(find(access, 7)).isEqualTo(RENAMED);
  }

  private User find(CacheAccess<Long, User> access, long id) {
    Lookup<User> found = access.lookUp(id, OnMiss.LOAD_ONCE);
    if (found.status() != Lookup.Status.MISS) {
      return found.value();
    }
    try (FillToken<User> token = found.token()) {
      User loaded = database.findUser(id);
      token.fill(NewEntry.of(loaded));
      return loaded;
    }
  }
}
