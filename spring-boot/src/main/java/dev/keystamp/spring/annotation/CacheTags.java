package dev.keystamp.spring.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Tags what a {@code @Cacheable} or {@code @CachePut} method stores, so that {@link CacheEvictTags}
 * can evict it without knowing its key or its cache.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface CacheTags {
  /**
   * Expressions over the arguments and {@code #result}. Each gives a tag, a collection or array of
   * tags, or null for none. A tag is text, a number, a UUID or an enum, and is compared as text.
   */
  String[] value();
}
