package dev.keystamp;

import com.esotericsoftware.kryo.Kryo;

/**
 * Adds your own Kryo serializers for cached values. Name the implementation in {@code
 * META-INF/services/dev.keystamp.KryoCustomizer}; it is found through the cache manager's class
 * loader.
 *
 * <p>Keys are not affected, and neither are primitives, their boxes and strings.
 */
public interface KryoCustomizer {
  /**
   * Calls {@code register(type, serializer)} or {@code addDefaultSerializer}. This runs once for
   * each pooled instance, on any thread, and must do the same each time and in every JVM.
   * Registration ids are not stored, so their order does not matter.
   *
   * @param kryo the instance to add serializers to
   */
  void customize(Kryo kryo);
}
