package dev.keystamp.internal.codec.value.jdk;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.serializers.DefaultSerializers.AtomicBooleanSerializer;
import com.esotericsoftware.kryo.serializers.DefaultSerializers.BooleanSerializer;
import com.esotericsoftware.kryo.serializers.DefaultSerializers.CharSerializer;
import com.esotericsoftware.kryo.serializers.DefaultSerializers.DoubleSerializer;
import com.esotericsoftware.kryo.serializers.DefaultSerializers.FloatSerializer;
import com.esotericsoftware.kryo.serializers.DefaultSerializers.IntSerializer;
import com.esotericsoftware.kryo.serializers.DefaultSerializers.LongSerializer;
import com.esotericsoftware.kryo.serializers.DefaultSerializers.UUIDSerializer;
import dev.keystamp.internal.codec.key.TextForm;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.graph.StoredSerializer;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.BitSet;
import java.util.Collections;
import java.util.Date;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/**
 * A JDK value type that holds no other objects. Kryo's serializers do each type for which they give
 * the stored bytes. Each has a call of its own, which the JIT can inline.
 */
@SuppressWarnings({"JavaUtilDate", "UnnecessaryStringBuilder"}) // Applications cache these types.
final class ScalarSerializer extends StoredSerializer {
  private static final Serializer<Boolean> BOOLEANS = new BooleanSerializer();
  private static final Serializer<Character> CHARACTERS = new CharSerializer();
  private static final Serializer<Integer> INTEGERS = new IntSerializer();
  private static final Serializer<Long> LONGS = new LongSerializer();
  private static final Serializer<Float> FLOATS = new FloatSerializer();
  private static final Serializer<Double> DOUBLES = new DoubleSerializer();
  private static final Serializer<UUID> UUIDS = new UUIDSerializer();
  private static final Serializer<AtomicBoolean> FLAGS = new AtomicBooleanSerializer();

  private final JdkType scalar;

  ScalarSerializer(JdkType scalar) {
    super(scalar.load(), scalar.tag, !scalar.isImmutableScalar(), 0);
    this.scalar = scalar;
  }

  @Override
  public void write(ValueOutput out, Object value, DeclaredType declared, int number) {
    switch (scalar) {
      case BOOLEAN -> BOOLEANS.write(out.kryo, out, (Boolean) value);
      case CHARACTER -> CHARACTERS.write(out.kryo, out, (Character) value);
      case INTEGER -> INTEGERS.write(out.kryo, out, (Integer) value);
      case LONG -> LONGS.write(out.kryo, out, (Long) value);
      case FLOAT -> FLOATS.write(out.kryo, out, (Float) value);
      case DOUBLE -> DOUBLES.write(out.kryo, out, (Double) value);
      case UNIQUE_ID -> UUIDS.write(out.kryo, out, (UUID) value);
      case ATOMIC_BOOLEAN -> FLAGS.write(out.kryo, out, (AtomicBoolean) value);
      case STRING, STRING_BUILDER -> out.writeText(value.toString());
      case BYTE, SHORT, ATOMIC_INTEGER, ATOMIC_LONG ->
          out.writeSigned(((Number) value).longValue());
      case BIG_INTEGER -> out.writeBlock(((BigInteger) value).toByteArray());
      case BIG_DECIMAL -> writeDecimal(out, (BigDecimal) value);
      case INSTANT -> writeInstant(out, (Instant) value);
      case DURATION -> writeDuration(out, (Duration) value);
      case LOCAL_DATE -> out.writeSigned(((LocalDate) value).toEpochDay());
      case LOCAL_TIME -> out.writeSigned(((LocalTime) value).toNanoOfDay());
      case LOCAL_DATE_TIME -> writeInstant(out, ((LocalDateTime) value).toInstant(ZoneOffset.UTC));
      case OFFSET_DATE_TIME -> {
        writeInstant(out, ((OffsetDateTime) value).toInstant());
        out.writeSigned(((OffsetDateTime) value).getOffset().getTotalSeconds());
      }
      case ZONED_DATE_TIME -> {
        writeInstant(out, ((ZonedDateTime) value).toInstant());
        out.writeText(((ZonedDateTime) value).getZone().getId());
      }
      case PATTERN -> {
        out.writeText(((Pattern) value).pattern());
        out.writeCount(((Pattern) value).flags());
      }
      case CLASS -> out.writeClassName(((Class<?>) value).arrayType());
      case CASE_INSENSITIVE_ORDER, REVERSE_ORDER, TIME_LINE_ORDER, OBJECT -> {}
      case DATE, SQL_DATE, SQL_TIME -> out.writeSigned(((Date) value).getTime());
      case TIMESTAMP -> writeInstant(out, ((Timestamp) value).toInstant());
      case BIT_SET -> out.writeBlock(((BitSet) value).toByteArray());
      case BYTE_BUFFER -> writeBuffer(out, (ByteBuffer) value);
      default -> out.writeText(textForm().print(value));
    }
  }

  @Override
  public Object read(ValueInput in, DeclaredType declared, int number) {
    return switch (scalar) {
      case BOOLEAN -> BOOLEANS.read(in.kryo, in, Boolean.class);
      case CHARACTER -> CHARACTERS.read(in.kryo, in, Character.class);
      case INTEGER -> INTEGERS.read(in.kryo, in, Integer.class);
      case LONG -> LONGS.read(in.kryo, in, Long.class);
      case FLOAT -> FLOATS.read(in.kryo, in, Float.class);
      case DOUBLE -> DOUBLES.read(in.kryo, in, Double.class);
      case UNIQUE_ID -> UUIDS.read(in.kryo, in, UUID.class);
      case ATOMIC_BOOLEAN -> FLAGS.read(in.kryo, in, AtomicBoolean.class);
      case STRING -> in.readRequiredText();
      case BYTE -> Byte.valueOf((byte) in.readSigned());
      case SHORT -> Short.valueOf((short) in.readSigned());
      case BIG_INTEGER -> new BigInteger(in.readBlock());
      case BIG_DECIMAL -> readDecimal(in);
      case INSTANT -> readInstant(in);
      case DURATION -> Duration.ofSeconds(in.readSigned(), in.readVarInt(true));
      case LOCAL_DATE -> LocalDate.ofEpochDay(in.readSigned());
      case LOCAL_TIME -> LocalTime.ofNanoOfDay(in.readSigned());
      case LOCAL_DATE_TIME ->
          LocalDateTime.ofEpochSecond(in.readSigned(), in.readVarInt(true), ZoneOffset.UTC);
      case OFFSET_DATE_TIME ->
          readInstant(in).atOffset(ZoneOffset.ofTotalSeconds((int) in.readSigned()));
      case ZONED_DATE_TIME -> readInstant(in).atZone(ZoneId.of(in.readRequiredText()));
      case PATTERN -> Pattern.compile(in.readRequiredText(), in.readVarInt(true));
      // Stored as its array type, which a loader can find even for a primitive.
      case CLASS -> in.readClassName(Object.class).getComponentType();
      case CASE_INSENSITIVE_ORDER -> String.CASE_INSENSITIVE_ORDER;
      case REVERSE_ORDER -> Collections.reverseOrder();
      case TIME_LINE_ORDER -> OffsetDateTime.timeLineOrder();
      case OBJECT -> new Object();
      case DATE -> new Date(in.readSigned());
      case SQL_DATE -> new java.sql.Date(in.readSigned());
      case SQL_TIME -> new Time(in.readSigned());
      case TIMESTAMP -> Timestamp.from(readInstant(in));
      case BIT_SET -> BitSet.valueOf(in.readBlock());
      case BYTE_BUFFER -> readBuffer(in);
      case STRING_BUILDER -> new StringBuilder(in.readRequiredText());
      case ATOMIC_INTEGER -> new AtomicInteger((int) in.readSigned());
      case ATOMIC_LONG -> new AtomicLong(in.readSigned());
      default -> textForm().parse(in.readRequiredText());
    };
  }

  private TextForm textForm() {
    return requireNonNull(TextForm.of(type));
  }

  private static void writeInstant(ValueOutput out, Instant instant) {
    out.writeSigned(instant.getEpochSecond());
    out.writeCount(instant.getNano());
  }

  private static void writeDuration(ValueOutput out, Duration duration) {
    out.writeSigned(duration.getSeconds());
    out.writeCount(duration.getNano());
  }

  private static Instant readInstant(ValueInput in) {
    return Instant.ofEpochSecond(in.readSigned(), in.readVarInt(true));
  }

  private static void writeDecimal(ValueOutput out, BigDecimal decimal) {
    BigInteger digits = decimal.unscaledValue();
    boolean small = digits.bitLength() < Long.SIZE;
    out.writeSigned(decimal.scale() * 2L + (small ? 0 : 1));
    if (small) {
      out.writeSigned(digits.longValue());
    } else {
      out.writeBlock(digits.toByteArray());
    }
  }

  private static BigDecimal readDecimal(ValueInput in) {
    long header = in.readSigned();
    int scale = (int) (header >> 1);
    return (header & 1) == 0
        ? BigDecimal.valueOf(in.readSigned(), scale)
        : new BigDecimal(new BigInteger(in.readBlock()), scale);
  }

  private static void writeBuffer(ValueOutput out, ByteBuffer buffer) {
    byte[] content = new byte[buffer.capacity()];
    buffer.duplicate().clear().get(content);
    out.writeBlock(content);
    out.writeCount(buffer.limit());
    out.writeCount(buffer.position());
    out.writeBoolean(buffer.order().equals(ByteOrder.BIG_ENDIAN));
    out.writeBoolean(buffer.isReadOnly());
  }

  private static ByteBuffer readBuffer(ValueInput in) {
    ByteBuffer buffer =
        ByteBuffer.wrap(in.readBlock()).limit(in.readVarInt(true)).position(in.readVarInt(true));
    ByteOrder order = in.readBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    return (in.readBoolean() ? buffer.asReadOnlyBuffer() : buffer).order(order);
  }
}
