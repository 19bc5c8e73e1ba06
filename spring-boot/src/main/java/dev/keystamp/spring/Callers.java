package dev.keystamp.spring;

import org.springframework.cache.interceptor.AbstractCacheInvoker;

/** Tells an annotation's read from one that the application makes itself. Asked only on a miss. */
final class Callers {
  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  /** Leaves room for decorators between the interceptor and the cache. */
  private static final int DEPTH = 48;

  private Callers() {}

  /**
   * Spring's interceptors read through their common base class, and call the annotated method from
   * a subclass. So the nearest of their frames tells which of the two is under way.
   */
  static boolean isInterceptorsRead() {
    return STACK.walk(
        frames ->
            frames
                .limit(DEPTH)
                .<Class<?>>map(StackWalker.StackFrame::getDeclaringClass)
                .filter(AbstractCacheInvoker.class::isAssignableFrom)
                .findFirst()
                .filter(AbstractCacheInvoker.class::equals)
                .isPresent());
  }
}
