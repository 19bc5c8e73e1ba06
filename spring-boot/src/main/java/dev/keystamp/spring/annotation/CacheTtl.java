package dev.keystamp.spring.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Sets the life of what a {@code @Cacheable} or {@code @CachePut} method stores, in place of the
 * cache's. On a class it applies to each method that has none of its own.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface CacheTtl {
  /** A duration such as {@code 10m}, or a placeholder for one. */
  String value() default "";

  /**
   * An expression over the arguments and {@code #result} that gives a {@code Duration}, or the
   * {@code Instant} or {@code Date} at which the entry ends. A life that is over stores nothing.
   * Null stands for {@link #value}, or without that for the cache's own.
   */
  String expression() default "";
}
