package dev.keystamp.spring.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Applies a method's caching annotations to each element of its collection argument, as if the
 * method had been called with that element alone. So it shares its entries with a method that takes
 * one id, and an expression that names the argument sees one element.
 *
 * <p>With {@code @Cacheable} the method is called with the missing ids only, or not at all. It
 * returns a map by id or a collection of values, and its caller gets them in the order of the ids.
 * An id that the result leaves out is not remembered.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface CacheEach {
  /** The name of the argument, if the method has more than one collection. */
  String argument() default "";

  /**
   * For a method that returns a collection, an expression that gives the id of one of its values,
   * such as {@code #result.id}.
   */
  String id() default "";
}
