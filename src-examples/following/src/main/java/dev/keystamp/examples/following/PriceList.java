package dev.keystamp.examples.following;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Reads prices through a cache. The setting {@code keystamp.cache.prices.table} does the rest. */
final class PriceList {
  private final KeystampCache<Long, Integer> prices;
  private final Connection database;
  private int queries;

  PriceList(KeystampCacheManager manager, Connection database) {
    this.database = database;
    prices =
        manager.createCache(
            "prices",
            new KeystampConfiguration<Long, Integer>().setTypes(Long.class, Integer.class));
  }

  @Nullable Integer centsOf(long id) {
    return prices.getOrLoad(id, this::selectCents);
  }

  /** How often the database has been asked. */
  int queries() {
    return queries;
  }

  private @Nullable Integer selectCents(long id) {
    queries++;
    try (PreparedStatement select =
        database.prepareStatement("SELECT cents FROM price WHERE id = ?")) {
      select.setLong(1, id);
      try (ResultSet row = select.executeQuery()) {
        return row.next() ? row.getInt(1) : null;
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
