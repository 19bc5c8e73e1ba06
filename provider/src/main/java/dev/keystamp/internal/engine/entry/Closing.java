package dev.keystamp.internal.engine.entry;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes the loaders, writers, listeners and policies that a cache has made. */
public final class Closing {
  private static final Logger LOG = LoggerFactory.getLogger(Closing.class);

  private Closing() {}

  /** Closes the object if it is {@link Closeable}; a failure is only logged. */
  public static void quietly(@Nullable Object resource) {
    try {
      if (resource instanceof Closeable closeable) {
        closeable.close();
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not close {}", resource, e);
    }
  }
}
