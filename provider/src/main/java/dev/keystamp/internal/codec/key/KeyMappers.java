package dev.keystamp.internal.codec.key;

import dev.keystamp.KeyMapper;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** The {@link KeyMapper}s of one class loader. A mapped key is its type's name and quoted text. */
public final class KeyMappers {
  private final List<KeyMapper<Object>> mappers = new ArrayList<>();

  @SuppressWarnings("unchecked") // Each is only given instances of its type.
  public KeyMappers(ClassLoader loader) {
    ServiceLoader.load(KeyMapper.class, loader).forEach(mappers::add);
    // JVMs may find them in another order, and must still choose alike.
    mappers.sort(Comparator.comparing(mapper -> mapper.type().getName()));
    for (int i = 1; i < mappers.size(); i++) {
      if (mappers.get(i).type() == mappers.get(i - 1).type()) {
        throw new CacheException("There are two KeyMappers for " + mappers.get(i).type());
      }
    }
  }

  /** The mapper of the key's most specific type, or null. */
  @Nullable KeyMapper<Object> of(Object key) {
    KeyMapper<Object> best = null;
    for (KeyMapper<Object> mapper : mappers) {
      if (mapper.type().isInstance(key)
          && (best == null || best.type().isAssignableFrom(mapper.type()))) {
        best = mapper;
      }
    }
    return best;
  }

  @Nullable KeyMapper<Object> named(String typeName) {
    return mappers.stream().filter(m -> m.type().getName().equals(typeName)).findAny().orElse(null);
  }
}
