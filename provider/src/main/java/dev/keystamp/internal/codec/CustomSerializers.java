package dev.keystamp.internal.codec;

import com.esotericsoftware.kryo.Serializer;
import dev.keystamp.KryoCustomizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.ServiceLoader;
import java.util.concurrent.ArrayBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * The serializers that users add through {@link KryoCustomizer}. Without a customizer no {@link
 * Kryo} is ever made.
 */
final class CustomSerializers {
  private static final int POOLED = 16;

  private final ClassLoader loader;
  private final List<KryoCustomizer> customizers = new ArrayList<>();
  private final Queue<BridgeKryo> pool = new ArrayBlockingQueue<>(POOLED);

  CustomSerializers(ClassLoader loader) {
    this.loader = loader;
    ServiceLoader.load(KryoCustomizer.class, loader).forEach(customizers::add);
  }

  /** The plan that runs the user's serializer for this class, or null if there is none. */
  @Nullable Plan planFor(Class<?> type) {
    if (customizers.isEmpty()) {
      return null;
    }
    BridgeKryo kryo = borrow();
    Serializer<?> serializer = kryo.customSerializer(type);
    release(kryo, type);
    return serializer == null ? null : new CustomPlan(type, serializer.getClass());
  }

  private BridgeKryo borrow() {
    BridgeKryo kryo = pool.poll();
    return kryo != null ? kryo : BridgeKryo.customized(loader, customizers);
  }

  /** Not called after a failure, which may have left a serializer in any state. */
  private void release(BridgeKryo kryo, Class<?> used) {
    kryo.reset();
    if (Classes.outlives(used, loader)) {
      pool.offer(kryo);
    }
  }

  private final class CustomPlan extends Plan {
    CustomPlan(Class<?> type, Class<?> serializer) {
      super(type, Tag.NAMED, true, Classes.fingerprint(type) ^ Classes.fingerprint(serializer));
    }

    @Override
    void write(GraphWriter out, Object value, Declared declared, int number) {
      BridgeKryo kryo = borrow();
      kryo.writeCustom(out, type, value);
      release(kryo, type);
    }

    @Override
    @Nullable Object read(GraphReader in, Declared declared, int number) {
      BridgeKryo kryo = borrow();
      Object value = kryo.readCustom(in, type);
      release(kryo, type);
      return value;
    }
  }
}
