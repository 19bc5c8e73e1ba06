package dev.keystamp.spring.internal.advice;

import dev.keystamp.spi.SettingDescription;
import dev.keystamp.spring.annotation.CacheTtl;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.TemporalAccessor;
import java.util.Date;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;

/** What a {@link CacheTtl} says. */
record Lifetimes(@Nullable Duration fixed, @Nullable Expression computed) {
  static Lifetimes of(@Nullable CacheTtl ttl, UnaryOperator<String> placeholders) {
    if (ttl == null) {
      return new Lifetimes(null, null);
    }
    if (ttl.value().isBlank() && ttl.expression().isBlank()) {
      throw new IllegalArgumentException("@CacheTtl needs a duration or an expression");
    }
    return new Lifetimes(
        ttl.value().isBlank() ? null : SettingDescription.life(placeholders.apply(ttl.value())),
        MethodExpressions.parse(ttl.expression()));
  }

  /** Null for the cache's own. It may be over already. */
  @SuppressWarnings("JavaUtilDate")
  @Nullable Duration of(Supplier<EvaluationContext> context) {
    Object life = computed == null ? null : computed.getValue(context.get());
    if (life == null) {
      return fixed;
    }
    if (life instanceof Duration duration) {
      return duration;
    }
    if (life instanceof Date end) {
      return Duration.between(Instant.now(), Instant.ofEpochMilli(end.getTime()));
    }
    if (life instanceof TemporalAccessor end) {
      return Duration.between(Instant.now(), Instant.from(end));
    }
    throw new IllegalArgumentException(
        "@CacheTtl gave a " + life.getClass().getName() + ", not a Duration, Instant or Date");
  }
}
