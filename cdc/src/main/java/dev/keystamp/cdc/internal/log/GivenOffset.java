package dev.keystamp.cdc.internal.log;

import io.debezium.config.Configuration;
import io.debezium.spi.storage.OffsetStorageReader;
import io.debezium.spi.storage.OffsetStorageWriter;
import io.debezium.spi.storage.OffsetStore;
import io.debezium.spi.storage.OffsetStoreProvider;
import io.debezium.storage.kafka.offset.KafkaMemoryOffsetProvider;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Collectors;

/**
 * Debezium's store in memory, but with the offset to start from taken from the engine's settings.
 * The position that counts is in Redis, where it shares the fate of the invalidations.
 */
public final class GivenOffset implements OffsetStoreProvider {
  static final String NAME = "keystamp";

  /** The start of the settings that are the offset's fields. */
  static final String FIELD = "keystamp.offset.";

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public OffsetStore create(Configuration settings) {
    OffsetStore memory = new KafkaMemoryOffsetProvider().create(settings);
    Map<String, Object> offset = new HashMap<>(settings.subset(FIELD, true).asMap());
    return offset.isEmpty() ? memory : new Store(memory, offset);
  }

  private record Store(OffsetStore memory, Map<String, Object> given)
      implements OffsetStore, OffsetStorageReader {
    @Override
    public <T> Map<String, Object> offset(Map<String, T> partition) {
      return given;
    }

    @Override
    public <T> Map<Map<String, T>, Map<String, Object>> offsets(Collection<Map<String, T>> all) {
      return all.stream().collect(Collectors.toMap(partition -> partition, this::offset));
    }

    @Override
    public OffsetStorageReader createReader(String name) {
      return this;
    }

    @Override
    public OffsetStorageWriter createWriter(String name) {
      return memory.createWriter(name);
    }

    @Override
    public void configure(Configuration settings) {
      memory.configure(settings);
    }

    @Override
    public void start() {
      memory.start();
    }

    @Override
    public void stop() {
      memory.stop();
    }

    @Override
    public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
      return memory.get(keys);
    }

    @Override
    public Future<Void> set(Map<ByteBuffer, ByteBuffer> values, Callback<Void> callback) {
      return memory.set(values, callback);
    }
  }
}
