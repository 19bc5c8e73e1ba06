package dev.keystamp.hibernate.internal;

import org.hibernate.cache.spi.TimestampsRegion;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * When each table last changed, on one server's clock. A writer holds the table from its flush to
 * its completion. An entry only repeats what the journal says, so a missing one is asked for again.
 */
final class TableChanges extends NamedRegion implements TimestampsRegion {
  /** Later than any result, and so far from the limits of a long that sums keep their meaning. */
  static final long UNDER_WAY = Long.MAX_VALUE / 2;

  private final Entries entries;

  TableChanges(Regions regions, String name, Entries entries) {
    super(regions, name);
    this.entries = entries;
  }

  /** Never null, which Hibernate would take for "up to date". */
  @Override
  public Object getFromCache(Object table, SharedSessionContractImplementor session) {
    Object known = entries.get(table);
    return known instanceof Long ? known : entries.recordLastChange(table).orElse(UNDER_WAY);
  }

  @Override
  public void putIntoCache(Object table, Object stamp, SharedSessionContractImplementor session) {
    if ((Long) stamp >= UNDER_WAY) {
      Work.of(session).holdTable(entries, table);
    } else {
      release(Work.of(session), table);
    }
  }

  void release(Work work, Object table) {
    work.releaseTable(entries, table);
  }

  long timeAt(long nanos) {
    return entries.timeAt(nanos);
  }

  /** Counts as a change of every table. */
  @Override
  public void clear() {
    entries.clear();
  }
}
