package dev.keystamp.spring.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.core.annotation.AliasFor;

/**
 * Evicts the entries that have any of these {@linkplain CacheTags tags}, from each cache in which
 * this application tags entries. It takes effect when a {@code @CacheEvict} would.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@CacheEvict(key = CacheEvictTags.MARK)
public @interface CacheEvictTags {
  /** Tells this eviction from others among the operations that Spring finds. */
  String MARK = "'keystamp:tags'";

  /** Expressions as for {@link CacheTags}. */
  String[] value();

  /** More caches to evict from, such as those that only another application fills. */
  @AliasFor(annotation = CacheEvict.class)
  String[] cacheNames() default {};

  /** An expression that must be true for anything to be evicted. */
  @AliasFor(annotation = CacheEvict.class)
  String condition() default "";
}
