package dev.keystamp.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.spi.observe.CacheObserver.Undecodable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.cache.CacheException;

/** Damages valid bytes at random. Anything but a value or a miss ends the JVM with a failure. */
final class Fuzzer {
  private static final int ROUNDS = 30_000;
  private static final byte[] HUGE = {-128, -120, -34, -66, 1};

  record Filtered() {}

  interface Decoder {
    Object decode(byte[] bytes) throws UndecodableException;
  }

  private Fuzzer() {}

  public static void main(String[] arguments) {
    try {
      Codecs.VALUES.encode(new Filtered());
    } catch (CacheException e) {
      System.out.println(e.getMessage().contains("jdk.serialFilter") ? "filtered" : e);
    }
    List<Object> values = new ArrayList<>(Samples.equalAfterCopy());
    values.add(Samples.equalAfterCopy());
    values.add(new SerializationHooksTest.Hooked());
    run(
        "values",
        values.stream().map(Codecs.VALUES::encode).toList(),
        bytes -> {
          ValueCodec.describe(bytes, 0, bytes.length);
          return Codecs.decode(Codecs.VALUES, bytes);
        });
    run(
        "keys",
        SampleKeys.distinct().stream().map(Codecs.KEYS::encode).toList(),
        Codecs.KEYS::decode);
    run("envelopes", List.of(envelopeOf("Ada"), envelopeOf(Samples.user())), Fuzzer::open);
  }

  private static byte[] envelopeOf(Object value) {
    Envelope.Body body =
        Envelope.body(7, 1000, List.of(new byte[] {1, 2}), Codecs.VALUES.encode(value));
    return ByteBuffer.allocate(Envelope.HEADER + body.bytes().length)
        .put((byte) Envelope.FORMAT)
        .put((byte) body.flags())
        .put(Envelope.HEADER, body.bytes())
        .array();
  }

  private static Object open(byte[] bytes) throws UndecodableException {
    Envelope envelope = Envelope.parse(bytes);
    if (envelope == null) {
      throw new UndecodableException(Undecodable.CORRUPT, "not an envelope");
    }
    int at = envelope.payloadAt();
    return Codecs.VALUES.decode(bytes, at, bytes.length - at, Object.class);
  }

  private static void run(String name, List<byte[]> seeds, Decoder decoder) {
    Random random = new Random(Long.getLong("seed", 107));
    int misses = 0;
    for (int round = 0; round < ROUNDS; round++) {
      byte[] bytes = seeds.get(random.nextInt(seeds.size())).clone();
      for (int left = 1 + random.nextInt(3); left > 0 && bytes.length > 0; left--) {
        bytes = damage(bytes, seeds.get(random.nextInt(seeds.size())), random);
      }
      try {
        requireNonNull(decoder.decode(bytes));
      } catch (UndecodableException e) {
        misses++;
      }
    }
    System.out.println(name + (misses > ROUNDS / 4 && misses < ROUNDS ? " ok" : " " + misses));
  }

  private static byte[] damage(byte[] bytes, byte[] other, Random random) {
    int at = random.nextInt(bytes.length);
    switch (random.nextInt(5)) {
      case 0 -> bytes[at] = (byte) random.nextInt();
      case 1 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
      case 2 -> {
        return Arrays.copyOf(bytes, at);
      }
      default -> {
        byte[] insert = random.nextBoolean() ? HUGE : other;
        return ByteBuffer.allocate(bytes.length + insert.length - 1)
            .put(bytes, 0, at)
            .put(insert)
            .put(bytes, at + 1, bytes.length - at - 1)
            .array();
      }
    }
    return bytes;
  }
}
