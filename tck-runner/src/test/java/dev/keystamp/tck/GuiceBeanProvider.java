package dev.keystamp.tck;

import com.google.inject.Guice;
import com.google.inject.Injector;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.annotation.BeanProvider;
import org.jsr107.ri.annotations.guice.module.CacheAnnotationsModule;

/** Gives the TCK its annotated beans, woven by the reference implementation's interceptors. */
public final class GuiceBeanProvider implements BeanProvider {
  private static final AtomicInteger REQUESTS = new AtomicInteger();

  private Injector injector;
  private CacheManager manager;

  /** Returns how many beans the TCK has asked for. */
  static int requests() {
    return REQUESTS.get();
  }

  /**
   * Builds the injector here, not in the constructor, whose failure the TCK would swallow. Other
   * tests close the default manager, and the interceptors have to follow it.
   */
  @Override
  public <T> T getBeanByType(Class<T> beanClass) {
    REQUESTS.incrementAndGet();
    if (manager == null || manager.isClosed()) {
      manager = Caching.getCachingProvider().getCacheManager();
      injector =
          Guice.createInjector(
              new CacheAnnotationsModule(),
              binder -> binder.bind(CacheManager.class).toInstance(manager));
    }
    return injector.getInstance(beanClass);
  }
}
