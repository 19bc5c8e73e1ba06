package dev.keystamp.hibernate.internal;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import org.hibernate.cache.internal.BasicCacheKeyImplementation;
import org.hibernate.cache.internal.CacheKeyImplementation;
import org.hibernate.cache.internal.NaturalIdCacheKey;
import org.jspecify.annotations.Nullable;

/**
 * Reduces Hibernate's keys to a bare id, or to a list of tenant and id. None of Hibernate's classes
 * or hashes is left, so JVMs with different versions of it invalidate each other.
 */
final class Keys {
  private Keys() {}

  static Object of(Object key) {
    if (key instanceof BasicCacheKeyImplementation basic) {
      return plain(basic.getId());
    }
    if (key instanceof NaturalIdCacheKey natural) {
      return pair(natural.getTenantId(), natural.getNaturalIdValues());
    }
    CacheKeyImplementation full = (CacheKeyImplementation) key;
    return pair(full.getTenantId(), full.getId());
  }

  private static Object pair(@Nullable String tenant, @Nullable Object id) {
    return plain(new @Nullable Object[] {tenant, id});
  }

  /** Makes arrays, decimals and points in time equal when the database takes them to be. */
  private static Object plain(Object id) {
    if (id instanceof Object[] parts) {
      return Arrays.stream(parts).map(part -> part == null ? null : plain(part)).toList();
    }
    if (id instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    }
    if (id instanceof char[] chars) {
      return new String(chars);
    }
    if (id instanceof OffsetDateTime time) {
      return time.withOffsetSameInstant(ZoneOffset.UTC);
    }
    if (id instanceof ZonedDateTime time) {
      return time.withZoneSameInstant(ZoneOffset.UTC);
    }
    return id instanceof BigDecimal decimal ? decimal.stripTrailingZeros() : id;
  }
}
