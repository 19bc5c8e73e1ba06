package dev.keystamp.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.keystamp.KryoCustomizer;
import dev.keystamp.internal.codec.UndecodableException.Reason;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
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

  public static final class Customizer implements KryoCustomizer {
    @Override
    public void customize(Kryo kryo) {
      kryo.register(Guarded.class, new GuardedSerializer());
      kryo.addDefaultSerializer(java.util.concurrent.locks.Lock.class, new LockSerializer());
    }
  }

  @Test
  void usersSerializersRunInsideTheCodecOnManyThreads(@TempDir Path folder) throws Exception {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(services.resolve(KryoCustomizer.class.getName()), Customizer.class.getName());
    Guarded inner = new Guarded();
    inner.content = Samples.user();
    inner.id = new UUID(1, 2);
    Guarded outer = new Guarded();
    outer.content = List.of(inner, new ReentrantLock(true));
    assertThatThrownBy(() -> Codecs.VALUES.encode(outer)).hasMessageContaining("Guarded.lock");

    try (URLClassLoader loader = Codecs.loaderOf(folder)) {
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
      Codecs.assertMiss(Codecs.VALUES, codec.encode(inner), Object.class, Reason.CLASS_CHANGED);
    }
  }
}
