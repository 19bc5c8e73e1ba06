package dev.keystamp.internal.config;

import javax.cache.CacheException;

/** Gets the object that a setting holds, or makes one of the class that it names. */
final class Instances {
  private Instances() {}

  /** The shown type is what an error says that the class must implement. */
  static <T> T of(SettingValue value, Class<T> type, String shownType, ClassLoader loader) {
    Object given = value.instance();
    try {
      Class<?> actual =
          given != null ? given.getClass() : Class.forName(value.text().strip(), false, loader);
      if (!type.isAssignableFrom(actual)) {
        throw value.invalid("the class must implement " + shownType);
      }
      return type.cast(given != null ? given : actual.getConstructor().newInstance());
    } catch (ClassNotFoundException e) {
      throw value.invalid("there is no such class");
    } catch (ReflectiveOperationException | LinkageError e) {
      String problem =
          "it must be a public class with a working public constructor without parameters";
      throw new CacheException(value.invalid(problem).getMessage(), e);
    }
  }
}
