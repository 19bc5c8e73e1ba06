package dev.keystamp.spring.internal.boot;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Calls methods by name, on types that Boot 3 and 4 keep in different packages or that belong to a
 * cache library on which the starter does not depend.
 */
final class Getters {
  private Getters() {}

  /** The application's beans of whichever of these types exist, in their order. */
  static List<Object> beansOf(ApplicationContext context, String... types) {
    ClassLoader loader = context.getClassLoader();
    return Arrays.stream(types)
        .filter(type -> ClassUtils.isPresent(type, loader))
        .map(type -> ClassUtils.resolveClassName(type, loader))
        .<Object>flatMap(type -> context.getBeanProvider(type).orderedStream())
        .toList();
  }

  /** The beans of a type that has this name in Boot's package for caches. */
  static List<Object> beansOfCacheType(ApplicationContext context, String name) {
    return beansOf(
        context,
        "org.springframework.boot.autoconfigure.cache." + name,
        "org.springframework.boot.cache.autoconfigure." + name);
  }

  /** Null also if this version of the type has no such method. */
  static @Nullable Object call(Object target, String name, @Nullable Object... args) {
    for (Method method : ReflectionUtils.getAllDeclaredMethods(target.getClass())) {
      if (method.getName().equals(name) && method.getParameterCount() == args.length) {
        ReflectionUtils.makeAccessible(method);
        return ReflectionUtils.invokeMethod(method, target, args);
      }
    }
    return null;
  }

  static Object required(Object target, String name) {
    return requireNonNull(call(target, name), name);
  }

  static String text(Object target, String name) {
    Object value = call(target, name);
    return value == null ? "" : value.toString();
  }
}
