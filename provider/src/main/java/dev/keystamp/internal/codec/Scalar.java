package dev.keystamp.internal.codec;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.UnknownHostException;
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

/** The JDK's value types that hold no other objects. The tags are stored: never change one. */
@SuppressWarnings({"JavaUtilDate", "UnnecessaryStringBuilder"}) // Applications cache these types.
enum Scalar implements Plans.BuiltIn {
  STRING(Tag.STRING, "java.lang.String"),
  BOOLEAN(7, "java.lang.Boolean"),
  BYTE(8, "java.lang.Byte"),
  SHORT(9, "java.lang.Short"),
  CHARACTER(10, "java.lang.Character"),
  INTEGER(11, "java.lang.Integer"),
  LONG(12, "java.lang.Long"),
  FLOAT(13, "java.lang.Float"),
  DOUBLE(14, "java.lang.Double"),
  BIG_INTEGER(15, "java.math.BigInteger"),
  BIG_DECIMAL(16, "java.math.BigDecimal"),
  UNIQUE_ID(17, "java.util.UUID"),
  INSTANT(18, "java.time.Instant"),
  DURATION(19, "java.time.Duration"),
  LOCAL_DATE(20, "java.time.LocalDate"),
  LOCAL_TIME(21, "java.time.LocalTime"),
  LOCAL_DATE_TIME(22, "java.time.LocalDateTime"),
  OFFSET_DATE_TIME(23, "java.time.OffsetDateTime"),
  ZONED_DATE_TIME(24, "java.time.ZonedDateTime"),
  OFFSET_TIME(25, "java.time.OffsetTime"),
  PERIOD(26, "java.time.Period"),
  YEAR(27, "java.time.Year"),
  YEAR_MONTH(28, "java.time.YearMonth"),
  MONTH_DAY(29, "java.time.MonthDay"),
  ZONE_REGION(30, "java.time.ZoneRegion"),
  ZONE_OFFSET(31, "java.time.ZoneOffset"),
  LOCALE(32, "java.util.Locale"),
  CURRENCY(33, "java.util.Currency"),
  ADDRESS(34, "java.net.URI"),
  FILE(35, "java.io.File"),
  PATH(36, "java.nio.file.Path"),
  CHARSET(37, "java.nio.charset.Charset"),
  PATTERN(38, "java.util.regex.Pattern"),
  CLASS(39, "java.lang.Class"),
  CASE_INSENSITIVE_ORDER(40, "java.lang.String$CaseInsensitiveComparator"),
  REVERSE_ORDER(41, "java.util.Collections$ReverseComparator"),
  // From here on the types are mutable, or stand for nothing but their identity.
  OBJECT(42, "java.lang.Object"),
  DATE(43, "java.util.Date"),
  SQL_DATE(44, "java.sql.Date"),
  SQL_TIME(45, "java.sql.Time"),
  TIMESTAMP(46, "java.sql.Timestamp"),
  BIT_SET(47, "java.util.BitSet"),
  BYTE_BUFFER(48, "java.nio.ByteBuffer"),
  STRING_BUILDER(49, "java.lang.StringBuilder"),
  ATOMIC_BOOLEAN(50, "java.util.concurrent.atomic.AtomicBoolean"),
  ATOMIC_INTEGER(51, "java.util.concurrent.atomic.AtomicInteger"),
  ATOMIC_LONG(52, "java.util.concurrent.atomic.AtomicLong"),
  /** A lambda of the JDK's that Hibernate's types hold. */
  TIME_LINE_ORDER(97, "java.util.Comparator");

  private final int tag;
  private final String className;

  Scalar(int tag, String className) {
    this.tag = tag;
    this.className = className;
  }

  static boolean isImmutable(Plan plan) {
    return plan instanceof ScalarPlan && !plan.tracked;
  }

  @Override
  public int tag() {
    return tag;
  }

  @Override
  public String className() {
    return className;
  }

  @Override
  public Plan plan(Class<?> type) {
    return new ScalarPlan(this, type);
  }

  private static final class ScalarPlan extends Plan {
    private final Scalar scalar;

    ScalarPlan(Scalar scalar, Class<?> type) {
      super(type, scalar.tag, scalar.tag >= OBJECT.tag);
      this.scalar = scalar;
    }

    @Override
    void write(GraphWriter out, Object value, Declared declared, int number) {
      switch (scalar) {
        case STRING, STRING_BUILDER -> out.writeText(value.toString());
        case BOOLEAN -> out.writeBoolean((Boolean) value);
        case BYTE, SHORT, INTEGER, LONG, ATOMIC_INTEGER, ATOMIC_LONG ->
            out.writeSigned(((Number) value).longValue());
        case CHARACTER -> out.writeChar((Character) value);
        case FLOAT -> out.writeFloat((Float) value);
        case DOUBLE -> out.writeDouble((Double) value);
        case BIG_INTEGER -> out.writeBlock(((BigInteger) value).toByteArray());
        case BIG_DECIMAL -> writeDecimal(out, (BigDecimal) value);
        case UNIQUE_ID -> {
          out.writeLong(((UUID) value).getMostSignificantBits());
          out.writeLong(((UUID) value).getLeastSignificantBits());
        }
        case INSTANT -> writeInstant(out, (Instant) value);
        case DURATION -> writeDuration(out, (Duration) value);
        case LOCAL_DATE -> out.writeSigned(((LocalDate) value).toEpochDay());
        case LOCAL_TIME -> out.writeSigned(((LocalTime) value).toNanoOfDay());
        case LOCAL_DATE_TIME ->
            writeInstant(out, ((LocalDateTime) value).toInstant(ZoneOffset.UTC));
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
        case ATOMIC_BOOLEAN -> out.writeBoolean(((AtomicBoolean) value).get());
        default -> out.writeText(textForm().print(value));
      }
    }

    @Override
    Object read(GraphReader in, Declared declared, int number) throws UnknownHostException {
      return switch (scalar) {
        case STRING -> in.readRequiredText();
        case BOOLEAN -> in.readBoolean();
        case BYTE -> Byte.valueOf((byte) in.readSigned());
        case SHORT -> Short.valueOf((short) in.readSigned());
        case CHARACTER -> in.readChar();
        case INTEGER -> Integer.valueOf((int) in.readSigned());
        case LONG -> in.readSigned();
        case FLOAT -> in.readFloat();
        case DOUBLE -> in.readDouble();
        case BIG_INTEGER -> new BigInteger(in.readBlock());
        case BIG_DECIMAL -> readDecimal(in);
        case UNIQUE_ID -> new UUID(in.readLong(), in.readLong());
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
        case ATOMIC_BOOLEAN -> new AtomicBoolean(in.readBoolean());
        case ATOMIC_INTEGER -> new AtomicInteger((int) in.readSigned());
        case ATOMIC_LONG -> new AtomicLong(in.readSigned());
        default -> textForm().parse(in.readRequiredText());
      };
    }

    private TextForm textForm() {
      return requireNonNull(TextForm.of(type));
    }
  }

  private static void writeInstant(GraphWriter out, Instant instant) {
    out.writeSigned(instant.getEpochSecond());
    out.writeCount(instant.getNano());
  }

  private static void writeDuration(GraphWriter out, Duration duration) {
    out.writeSigned(duration.getSeconds());
    out.writeCount(duration.getNano());
  }

  private static Instant readInstant(GraphReader in) {
    return Instant.ofEpochSecond(in.readSigned(), in.readVarInt(true));
  }

  private static void writeDecimal(GraphWriter out, BigDecimal decimal) {
    BigInteger digits = decimal.unscaledValue();
    boolean small = digits.bitLength() < Long.SIZE;
    out.writeSigned(decimal.scale() * 2L + (small ? 0 : 1));
    if (small) {
      out.writeSigned(digits.longValue());
    } else {
      out.writeBlock(digits.toByteArray());
    }
  }

  private static BigDecimal readDecimal(GraphReader in) {
    long header = in.readSigned();
    int scale = (int) (header >> 1);
    return (header & 1) == 0
        ? BigDecimal.valueOf(in.readSigned(), scale)
        : new BigDecimal(new BigInteger(in.readBlock()), scale);
  }

  private static void writeBuffer(GraphWriter out, ByteBuffer buffer) {
    byte[] content = new byte[buffer.capacity()];
    buffer.duplicate().clear().get(content);
    out.writeBlock(content);
    out.writeCount(buffer.limit());
    out.writeCount(buffer.position());
    out.writeBoolean(buffer.order().equals(ByteOrder.BIG_ENDIAN));
    out.writeBoolean(buffer.isReadOnly());
  }

  private static ByteBuffer readBuffer(GraphReader in) {
    ByteBuffer buffer =
        ByteBuffer.wrap(in.readBlock()).limit(in.readVarInt(true)).position(in.readVarInt(true));
    ByteOrder order = in.readBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    return (in.readBoolean() ? buffer.asReadOnlyBuffer() : buffer).order(order);
  }
}
