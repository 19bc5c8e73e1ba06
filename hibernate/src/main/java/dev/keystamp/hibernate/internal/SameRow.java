package dev.keystamp.hibernate.internal;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.Objects;
import java.util.stream.IntStream;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.cache.spi.entry.CacheEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.internal.util.SerializationHelper;
import org.hibernate.type.BasicType;
import org.hibernate.type.ComponentType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Compares an entity's entry with a new load, for {@code verify}. A commit stores what the
 * application had in its fields, and the database gives that back rounded, padded or in another
 * class. None of that is a change of the row.
 */
final class SameRow {
  private static final int NANO_DIGITS = 9;
  private static final int MILLI_DIGITS = 3;

  private final SharedSessionContractImplementor session;

  SameRow(SharedSessionContractImplementor session) {
    this.session = session;
  }

  boolean test(CacheEntry cached, CacheEntry loaded) {
    String entity = loaded.getSubclass();
    return cached.getSubclass().equals(entity)
        && sameParts(
            session
                .getFactory()
                .getMappingMetamodel()
                .getEntityDescriptor(entity)
                .getPropertyTypes(),
            cached.getDisassembledState(),
            loaded.getDisassembledState());
  }

  private boolean sameParts(
      Type[] types, @Nullable Object @Nullable [] cached, @Nullable Object @Nullable [] loaded) {
    return IntStream.range(0, types.length)
        .allMatch(i -> same(types[i], part(cached, i), part(loaded, i)));
  }

  /** An embeddable whose columns are all null is loaded as null. */
  private static @Nullable Object part(@Nullable Object @Nullable [] parts, int index) {
    return parts == null ? null : parts[index];
  }

  private boolean same(Type type, @Nullable Object cached, @Nullable Object loaded) {
    if (type.isCollectionType()
        || Objects.deepEquals(cached, loaded)
        || LazyPropertyInitializer.UNFETCHED_PROPERTY.equals(cached)
        || LazyPropertyInitializer.UNFETCHED_PROPERTY.equals(loaded)) {
      return true;
    }
    if (type instanceof ComponentType embedded && isParts(cached) && isParts(loaded)) {
      return sameParts(embedded.getSubtypes(), (Object[]) cached, (Object[]) loaded);
    }
    return cached instanceof Serializable before
        && loaded instanceof Serializable now
        && (storedAs(before, now)
            || (type instanceof BasicType<?>
                && type.isEqual(
                    type.assemble(before, session, null), type.assemble(now, session, null)))
            || Arrays.equals(
                SerializationHelper.serialize(before), SerializationHelper.serialize(now)));
  }

  private static boolean isParts(@Nullable Object state) {
    return state == null || state instanceof Object[];
  }

  /** Whether a column could have made the loaded value of the cached one. */
  private static boolean storedAs(Object cached, Object loaded) {
    if (cached instanceof String before && loaded instanceof String now) {
      return before.stripTrailing().equals(now.stripTrailing());
    }
    if (cached instanceof BigDecimal before && loaded instanceof BigDecimal now) {
      return roundsTo(before, now);
    }
    BigDecimal before = seconds(cached);
    BigDecimal now = seconds(loaded);
    return before != null
        && now != null
        && roundsTo(before, now.setScale(Math.max(0, now.stripTrailingZeros().scale())));
  }

  private static boolean roundsTo(BigDecimal exact, BigDecimal rounded) {
    return exact.subtract(rounded).abs().compareTo(rounded.ulp()) < 0;
  }

  /** Returns null unless the value is a time. */
  @SuppressWarnings("JavaUtilDate") // Entities have them.
  private static @Nullable BigDecimal seconds(Object value) {
    if (value instanceof Date date) {
      return BigDecimal.valueOf(date.getTime(), MILLI_DIGITS);
    }
    if (value instanceof Calendar calendar) {
      return seconds(calendar.getTime());
    }
    if (value instanceof Duration time) {
      return BigDecimal.valueOf(time.getSeconds())
          .add(BigDecimal.valueOf(time.getNano(), NANO_DIGITS));
    }
    if (value instanceof LocalDateTime time) {
      return seconds(time.toInstant(ZoneOffset.UTC));
    }
    if (value instanceof LocalTime time) {
      return seconds(Duration.ofNanos(time.toNanoOfDay()));
    }
    if (value instanceof OffsetTime time) {
      return seconds(time.withOffsetSameInstant(ZoneOffset.UTC).toLocalTime());
    }
    return value instanceof TemporalAccessor time && time.isSupported(ChronoField.INSTANT_SECONDS)
        ? seconds(Duration.between(Instant.EPOCH, Instant.from(time)))
        : null;
  }
}
