package dev.keystamp.internal.codec.guard;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * What no general rule can tell about some libraries' classes. The names, and what each list means,
 * are in {@code known-classes.properties}.
 */
public enum KnownClasses {
  DENIED,
  HARMLESS_HANDLERS,
  ALWAYS_ALLOWED,
  BOUND_TO_IDENTITY,
  BY_FIELDS,
  FAITHFUL_STAND_IN,
  COMPARES_ALL_FIELDS,
  DERIVED_HASH,
  HASHED_BY_ID,
  PROXY_STAND_IN,
  NAMED_CONSTANTS;

  private static final Map<KnownClasses, List<String>> NAMES = load();

  /** The listed beginning of this class name, or null. */
  public @Nullable String match(String className) {
    for (String start : requireNonNull(NAMES.get(this))) {
      if (className.startsWith(start)) {
        return start;
      }
    }
    return null;
  }

  public boolean includes(Class<?> type) {
    return match(type.getName()) != null;
  }

  private static Map<KnownClasses, List<String>> load() {
    Properties file = new Properties();
    try (InputStream in = KnownClasses.class.getResourceAsStream("known-classes.properties")) {
      file.load(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<KnownClasses, List<String>> names = new EnumMap<>(KnownClasses.class);
    for (KnownClasses list : values()) {
      names.put(list, List.of(file.getProperty(list.name()).split(" +")));
    }
    return names;
  }
}
