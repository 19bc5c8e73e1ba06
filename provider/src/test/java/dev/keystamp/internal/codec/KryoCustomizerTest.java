package dev.keystamp.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.CompatibleFieldSerializer;
import dev.keystamp.KryoCustomizer;
import dev.keystamp.NotCacheableException;
import dev.keystamp.spi.observe.CacheObserver.Undecodable;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KryoCustomizerTest {
  static final class Guarded {
    final ReentrantLock lock = new ReentrantLock();
    Object content;
    UUID id;
  }

  static final class GuardedSerializer extends Serializer<Guarded> {
    @Override
    public void write(Kryo kryo, Output output, Guarded guarded) {
      kryo.writeClassAndObject(output, guarded.content);
      kryo.writeObjectOrNull(output, guarded.id, UUID.class);
    }

    @Override
    public Guarded read(Kryo kryo, Input input, Class<? extends Guarded> type) {
      Guarded guarded = new Guarded();
      guarded.content = kryo.readClassAndObject(input);
      guarded.id = kryo.readObjectOrNull(input, UUID.class);
      return guarded;
    }
  }

  static final class LockSerializer extends Serializer<ReentrantLock> {
    @Override
    public void write(Kryo kryo, Output output, ReentrantLock lock) {
      output.writeBoolean(lock.isFair());
    }

    @Override
    public ReentrantLock read(Kryo kryo, Input input, Class<? extends ReentrantLock> type) {
      return new ReentrantLock(input.readBoolean());
    }
  }

  static final class Order {
    int count;
    Order first;
    List<Order> parts = new ArrayList<>();
    UUID id = new UUID(1, 2);
    String note = "n";
  }

  /** Leaves all to one of Kryo's, which uses generics, the graph context and class names. */
  static final class OrderSerializer extends Serializer<Order> {
    private final transient Serializer<Order> fields;

    OrderSerializer(Kryo kryo) {
      fields = new CompatibleFieldSerializer<>(kryo, Order.class);
    }

    @Override
    public void write(Kryo kryo, Output output, Order order) {
      fields.write(kryo, output, order);
    }

    @Override
    public Order read(Kryo kryo, Input input, Class<? extends Order> type) {
      return fields.read(kryo, input, type);
    }
  }

  public static final class Customizer implements KryoCustomizer {
    @Override
    public void customize(Kryo kryo) {
      kryo.register(Guarded.class, new GuardedSerializer());
      kryo.register(Order.class, new OrderSerializer(kryo));
      kryo.addDefaultSerializer(java.util.concurrent.locks.Lock.class, new LockSerializer());
    }
  }

  @TempDir Path folder;

  private URLClassLoader customized() throws IOException {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(services.resolve(KryoCustomizer.class.getName()), Customizer.class.getName());
    return Codecs.loaderOf(folder);
  }

  @Test
  void whatUsersSerializersStoredInTheFirstReleaseIsStillTheirFormat() throws Exception {
    Order order = new Order();
    order.count = 3;
    order.first = new Order();
    order.parts.addAll(List.of(new Order(), new Order()));
    order.parts.get(1).first = new Order();
    try (URLClassLoader loader = customized()) {
      ValueCodec codec = Codecs.valuesFor(loader);
      byte[] bytes = codec.encode(order);
      assertThat(Arrays.hashCode(bytes)).as("the hash of what 0.1.0 wrote").isEqualTo(-249_212_849);
      assertThat(Codecs.decode(codec, bytes)).usingRecursiveComparison().isEqualTo(order);
    }
  }

  @Test
  void aSerializerThatFailsLeavesTheCodecUsable() throws Exception {
    Guarded guarded = new Guarded();
    try (URLClassLoader loader = customized()) {
      ValueCodec codec = Codecs.valuesFor(loader);
      for (int i = 0; i < 100; i++) {
        guarded.content = Thread.currentThread();
        assertThatThrownBy(() -> codec.encode(guarded)).isInstanceOf(NotCacheableException.class);
        guarded.content = i;
        assertThat(((Guarded) Codecs.decode(codec, codec.encode(guarded))).content).isEqualTo(i);
      }
    }
  }

  @Test
  void usersSerializersRunInsideTheCodecOnManyThreads() throws Exception {
    Guarded inner = new Guarded();
    inner.content = Samples.user();
    inner.id = new UUID(1, 2);
    Guarded outer = new Guarded();
    outer.content = List.of(inner, new ReentrantLock(true));
    assertThatThrownBy(() -> Codecs.VALUES.encode(outer)).hasMessageContaining("Guarded.lock");

    try (URLClassLoader loader = customized()) {
      ValueCodec codec = Codecs.valuesFor(loader);
      Callable<Object> task = () -> Codecs.decode(codec, codec.encode(outer));
      var threads = Executors.newFixedThreadPool(8);
      try {
        for (var result : threads.invokeAll(Collections.nCopies(200, task))) {
          List<?> content = (List<?>) ((Guarded) result.get()).content;
          assertThat(((Guarded) content.get(0)).content).isEqualTo(Samples.user());
          assertThat(((Guarded) content.get(0)).id).isEqualTo(inner.id);
          assertThat(((ReentrantLock) content.get(1)).isFair()).isTrue();
        }
      } finally {
        threads.shutdownNow();
      }
      Codecs.assertMiss(
          Codecs.VALUES, codec.encode(inner), Object.class, Undecodable.CLASS_CHANGED);
    }
  }
}
