package dev.keystamp.internal.engine.scan;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Read;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Reads a cache's live records page by page, each once. It waits out a failover, and otherwise
 * throws: a walk that has begun never ends early in silence.
 */
final class LiveRecords {
  /** Nothing is known of the values' size at first, so the first page is small. */
  private static final int FIRST_PAGE = 32;

  private final Pages pages;
  private final Gateway gateway;
  private final FailoverPatience patience;
  private final int options;
  private final SeenKeys seen = new SeenKeys();
  private final Deque<RedisKey> unread = new ArrayDeque<>();
  private int pageSize = FIRST_PAGE;

  /** Takes the options of each {@link Read}. */
  LiveRecords(Pages pages, Gateway gateway, FailoverPatience patience, int options) {
    this.pages = pages;
    this.gateway = gateway;
    this.patience = patience;
    this.options = options;
  }

  boolean finished() {
    return unread.isEmpty() && pages.finished();
  }

  /** The next page, which may be empty. After a failure it can be asked for again. */
  List<Found> next() {
    while (unread.size() < pageSize && !pages.finished()) {
      for (RedisKey key : patience.persist(pages::next)) {
        if (seen.add(key.bytes().array())) {
          unread.add(key);
        }
      }
    }
    List<Read> reads =
        unread.stream().limit(pageSize).map(key -> new Read(key, options, Life.KEEP)).toList();
    List<Found> live = patience.persist(() -> read(reads));
    int batch = Integer.MAX_VALUE / Store.BATCHES_AT_ONCE;
    for (int i = 0; i < reads.size(); i++) {
      batch = Math.min(batch, unread.remove().partition().batchItems());
    }
    pageSize = Store.BATCHES_AT_ONCE * batch;
    return live;
  }

  private List<Found> read(List<Read> reads) {
    List<Found> live = new ArrayList<>(reads.size());
    for (Found found : gateway.read(reads)) {
      RedisAccessException failure = found.failure();
      if (failure != null) {
        throw failure;
      }
      if (found.state() == Found.State.LIVE) {
        live.add(found);
      }
    }
    return live;
  }
}
