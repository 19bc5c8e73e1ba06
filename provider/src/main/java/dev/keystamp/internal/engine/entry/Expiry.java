package dev.keystamp.internal.engine.entry;

import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.op.Content;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.expiry.ModifiedExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives entries their lives: milliseconds, 0 for none, or a {@link Life}. The answers of a built-in
 * policy are known beforehand and travel with the command. Any other policy may be asked only about
 * what has happened.
 */
public final class Expiry {
  /** Stands for "as the policy says" where a caller may name a life. */
  public static final long BY_POLICY = Long.MIN_VALUE;

  private static final Logger LOG = LoggerFactory.getLogger(Expiry.class);
  private static final long FOREVER = TimeUnit.DAYS.toMillis(36_500);
  private static final long FALLBACK = TimeUnit.HOURS.toMillis(1);
  private static final Set<Class<?>> BUILT_IN =
      Set.of(
          AccessedExpiryPolicy.class,
          CreatedExpiryPolicy.class,
          EternalExpiryPolicy.class,
          ModifiedExpiryPolicy.class,
          TouchedExpiryPolicy.class);

  private record Lives(long creation, long update, long access) {}

  private final ExpiryPolicy policy;
  private final @Nullable Lives known;
  private final double jitter;
  private final long safety;
  private final int grace;

  public Expiry(ExpiryPolicy policy, CacheSettings settings) {
    this.policy = policy;
    this.known = BUILT_IN.contains(policy.getClass()) ? livesOf(policy, settings) : null;
    this.jitter = settings.ttlJitter();
    Duration loadTtl = settings.loadTtl();
    this.safety = loadTtl == null ? Life.ETERNAL : lifeOf(loadTtl);
    this.grace = (int) Math.min(settings.staleIfError().toMillis(), Integer.MAX_VALUE);
  }

  private static @Nullable Lives livesOf(ExpiryPolicy policy, CacheSettings settings) {
    long creation = lifeOf(policy.getExpiryForCreation());
    if (creation == Life.ETERNAL) {
      Duration idle = settings.tti();
      Duration set = idle != null ? idle : settings.ttl();
      long life = set == null ? Life.ETERNAL : lifeOf(set);
      return new Lives(life, life, idle == null || life == Life.ETERNAL ? Life.KEEP : life);
    }
    return creation <= 0
        ? null
        : new Lives(
            creation, lifeOf(policy.getExpiryForUpdate()), lifeOf(policy.getExpiryForAccess()));
  }

  /**
   * The life that a caller has named.
   *
   * @throws IllegalArgumentException unless it is positive
   */
  public static long lifeOf(Duration ttl) {
    if (ttl.isNegative() || ttl.isZero()) {
      throw new IllegalArgumentException("A time to live must be positive, but is " + ttl);
    }
    long millis = TimeUnit.MILLISECONDS.convert(ttl);
    return millis >= FOREVER ? Life.ETERNAL : Math.max(1, millis);
  }

  private static long lifeOf(javax.cache.expiry.@Nullable Duration duration) {
    if (duration == null) {
      return Life.KEEP;
    }
    long millis =
        duration.isEternal()
            ? FOREVER
            : duration.getTimeUnit().toMillis(duration.getDurationAmount());
    return millis >= FOREVER ? Life.ETERNAL : millis;
  }

  /** Whether all answers are known before the entry has been read. */
  public boolean predictable() {
    return known != null;
  }

  /** The life that a read sets in the same command. */
  public long sliding() {
    return known == null ? Life.KEEP : known.access;
  }

  /** For how long after its life an entry may cover a failed load. */
  public int grace() {
    return grace;
  }

  public long creation() {
    long life = known != null ? known.creation : ask(policy::getExpiryForCreation, FALLBACK);
    return life == Life.KEEP ? Life.ETERNAL : spread(life);
  }

  public long update() {
    return spread(known != null ? known.update : ask(policy::getExpiryForUpdate, Life.KEEP));
  }

  public long access() {
    return known != null ? known.access : ask(policy::getExpiryForAccess, Life.KEEP);
  }

  /** A loaded entry always ends, in case an invalidation is forgotten. */
  public long ofLoad(long life) {
    return life == Life.ETERNAL ? spread(safety) : life;
  }

  /** How long Redis keeps a value with this life. */
  public long kept(long life) {
    return life > 0 ? life + grace : life;
  }

  private long spread(long life) {
    return life <= 1 || jitter == 0
        ? life
        : life - (long) (ThreadLocalRandom.current().nextDouble() * jitter * (double) life);
  }

  private static long ask(Supplier<javax.cache.expiry.@Nullable Duration> question, long fallback) {
    try {
      return lifeOf(question.get());
    } catch (RuntimeException e) {
      LOG.warn(
          "An expiry policy failed. A new entry lives an hour; others keep their deadline.", e);
      return fallback;
    }
  }

  /** A value as it is stored with this life. One that a caller has named, no read may change. */
  public Encoded living(Encoded encoded, long life) {
    boolean maySlide = known == null || known.access != Life.KEEP;
    return life != BY_POLICY && maySlide && encoded.hasValue()
        ? new Encoded(encoded.body().withFixedDeadline(), encoded.indexKeys())
        : encoded;
  }

  /**
   * What is stored of a loaded value.
   *
   * @param updates whether it gets the life of an update, and not that of a new entry
   */
  public Content ofLoad(Encoded encoded, long named, boolean updates) {
    long life = named != BY_POLICY ? named : ofLoad(updates ? update() : creation());
    return life == 0 ? Content.NONE : living(encoded, named).content(kept(life));
  }
}
