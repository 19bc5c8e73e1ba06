package dev.keystamp.spring.internal.tx;

import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.ManagerAccess;
import org.jspecify.annotations.Nullable;

/** A cache, with the manager whose transactions it can take part in. */
public record ManagedCache(ManagerAccess manager, CacheAccess<Object, Object> access) {

  /** The cache as a transaction sees it, or as everybody does if there is none. */
  public CacheView<Object, Object> seenBy(@Nullable JoinedTransaction transaction) {
    return transaction == null ? access : transaction.view(this);
  }
}
