package dev.keystamp.internal.codec.value.graph;

import dev.keystamp.KryoCustomizer;
import dev.keystamp.internal.codec.guard.ClassGuard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The Kryos of one codec, and what they share. A Kryo serves one call at a time. A thread looks for
 * a free one from a place of its own, so threads seldom meet, and none ever waits.
 */
public final class KryoPool {
  private static final int SIZE =
      Math.max(16, 4 * Integer.highestOneBit(Runtime.getRuntime().availableProcessors()));

  final ClassLoader loader;
  final ClassGuard guard;
  final StoredSerializers serializers;
  final List<KryoCustomizer> customizers = new ArrayList<>();

  /** The serializers of the classes that have passed the guard. */
  final Map<Class<?>, StoredSerializer> admitted = new ConcurrentHashMap<>();

  /** Some of those by fingerprint. Races and clashes only cost a slower look-up. */
  final @Nullable StoredSerializer[] recent = new StoredSerializer[512];

  private final AtomicReferenceArray<@Nullable ValueKryo> kryos = new AtomicReferenceArray<>(SIZE);

  public KryoPool(ClassLoader loader, ClassGuard guard, StoredSerializers serializers) {
    this.loader = loader;
    this.guard = guard;
    this.serializers = serializers;
    ServiceLoader.load(KryoCustomizer.class, loader).forEach(customizers::add);
  }

  /** Returns a Kryo that is the caller's alone until it is closed. */
  public ValueKryo borrow() {
    int home = (int) Thread.currentThread().getId();
    for (int i = 0; i < SIZE; i++) {
      int place = (home + i) & (SIZE - 1);
      ValueKryo kryo = kryos.get(place);
      if (kryo == null || kryo.isSpoiled()) {
        kryo = new ValueKryo(this);
        kryos.set(place, kryo);
        return kryo;
      }
      if (kryo.tryBorrow()) {
        return kryo;
      }
    }
    return new ValueKryo(this);
  }

  /** Returns the serializer that this codec uses for a class. */
  public StoredSerializer serializerFor(Class<?> type) {
    StoredSerializer known = admitted.get(type);
    if (known != null) {
      return known;
    }
    try (ValueKryo kryo = borrow()) {
      return kryo.classes.serializerFor(type);
    }
  }
}
