package dev.keystamp.internal.codec.key;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.fault.Limits;
import java.io.File;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Currency;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import javax.xml.namespace.QName;
import org.jspecify.annotations.Nullable;

/**
 * JDK value types as text that is the same on every JDK and loses nothing that {@code equals} sees.
 * Keys use all of these and values some. The labels are stored: never change one.
 */
@SuppressWarnings("JavaUtilDate") // Applications use these types as keys.
public enum TextForm {
  CHARACTER("char", Character.class),
  BIG_INTEGER("bigint", BigInteger.class),
  BIG_DECIMAL("decimal", BigDecimal.class),
  INSTANT("instant", Instant.class),
  DURATION("duration", Duration.class),
  PERIOD("period", Period.class),
  LOCAL_DATE("day", LocalDate.class),
  LOCAL_TIME("time", LocalTime.class),
  LOCAL_DATE_TIME("local", LocalDateTime.class),
  OFFSET_TIME("offsettime", OffsetTime.class),
  OFFSET_DATE_TIME("offset", OffsetDateTime.class),
  ZONED_DATE_TIME("zoned", ZonedDateTime.class),
  YEAR("year", Year.class),
  YEAR_MONTH("month", YearMonth.class),
  MONTH_DAY("monthday", MonthDay.class),
  ZONE("zone", ZoneId.class),
  DATE("date", Date.class),
  CALENDAR("calendar", GregorianCalendar.class),
  LOCALE("locale", Locale.class),
  CURRENCY("currency", Currency.class),
  ADDRESS("uri", URI.class),
  INTERNET_ADDRESS("ip", InetAddress.class),
  FILE("file", File.class),
  PATH("path", Path.class),
  CHARSET("charset", Charset.class),
  BIT_SET("bits", BitSet.class),
  BYTE_BUFFER("buffer", ByteBuffer.class),
  TIME_ZONE("timezone", TimeZone.class),
  QUALIFIED_NAME("qname", QName.class);

  private static final List<TextForm> ALL = List.of(values());

  public final String label;
  private final Class<?> type;

  TextForm(String label, Class<?> type) {
    this.label = label;
    this.type = type;
  }

  public static @Nullable TextForm of(Class<?> type) {
    for (TextForm form : ALL) {
      if (form.type.isAssignableFrom(type)) {
        return form;
      }
    }
    return null;
  }

  static TextForm labelled(String label) {
    for (TextForm form : ALL) {
      if (form.label.equals(label)) {
        return form;
      }
    }
    throw Fault.corrupt("unknown label " + label);
  }

  public String print(Object value) {
    return switch (this) {
      case BIG_INTEGER, BIG_DECIMAL -> fewDigits(value.toString());
      case YEAR_MONTH -> ((YearMonth) value).atDay(1).toString();
      case DATE -> printDate((Date) value);
      case CALENDAR -> verified(value, printCalendar((GregorianCalendar) value));
      case LOCALE -> verified(value, printLocale((Locale) value));
      case INTERNET_ADDRESS -> HexFormat.of().formatHex(((InetAddress) value).getAddress());
      case PATH, QUALIFIED_NAME -> verified(value, value.toString());
      case TIME_ZONE -> verified(value, ((TimeZone) value).getID());
      case BIT_SET -> HexFormat.of().formatHex(((BitSet) value).toByteArray());
      case BYTE_BUFFER -> {
        byte[] remaining = new byte[((ByteBuffer) value).remaining()];
        ((ByteBuffer) value).duplicate().get(remaining);
        yield HexFormat.of().formatHex(remaining);
      }
      default -> value.toString();
    };
  }

  public Object parse(String text) {
    return switch (this) {
      case CHARACTER -> text.charAt(0);
      case BIG_INTEGER -> new BigInteger(fewDigits(text));
      case BIG_DECIMAL -> new BigDecimal(fewDigits(text));
      case INSTANT -> Instant.parse(text);
      case DURATION -> Duration.parse(text);
      case PERIOD -> Period.parse(text);
      case LOCAL_DATE -> LocalDate.parse(text);
      case LOCAL_TIME -> LocalTime.parse(text);
      case LOCAL_DATE_TIME -> LocalDateTime.parse(text);
      case OFFSET_TIME -> OffsetTime.parse(text);
      case OFFSET_DATE_TIME -> OffsetDateTime.parse(text);
      case ZONED_DATE_TIME -> ZonedDateTime.parse(text);
      case YEAR -> Year.of(Integer.parseInt(text));
      case YEAR_MONTH -> YearMonth.from(LocalDate.parse(text));
      case MONTH_DAY -> MonthDay.parse(text);
      case ZONE -> ZoneId.of(text);
      case DATE -> parseDate(Instant.parse(text));
      case CALENDAR -> parseCalendar(text.split(" ", -1));
      case LOCALE -> parseLocale(text.split("/", 3));
      case CURRENCY -> Currency.getInstance(text);
      case ADDRESS -> URI.create(text);
      case INTERNET_ADDRESS -> parseAddress(text);
      case FILE -> new File(text);
      case PATH -> Path.of(text);
      case TIME_ZONE -> TimeZone.getTimeZone(text);
      case QUALIFIED_NAME -> QName.valueOf(text);
      case CHARSET -> Charset.forName(text);
      case BIT_SET -> BitSet.valueOf(HexFormat.of().parseHex(text));
      case BYTE_BUFFER -> ByteBuffer.wrap(HexFormat.of().parseHex(text));
    };
  }

  private String verified(Object value, String text) {
    if (!parse(text).equals(value)) {
      throw Fault.refused(value.getClass(), "has settings that its text form would lose");
    }
    return text;
  }

  /** Refuses text whose digits would take too long to parse. */
  public static String fewDigits(String number) {
    if (number.length() > Limits.KEY_DIGITS) {
      throw Fault.corrupt("a number has more than " + Limits.KEY_DIGITS + " digits");
    }
    return number;
  }

  /** A date equals its SQL subclasses for the same millisecond, so they share one form. */
  private static String printDate(Date date) {
    boolean precise = date.getClass() != Date.class && date instanceof Timestamp;
    return (precise ? date.toInstant() : Instant.ofEpochMilli(date.getTime())).toString();
  }

  private static Object parseDate(Instant instant) {
    if (instant.truncatedTo(ChronoUnit.MILLIS).equals(instant)) {
      return Date.from(instant);
    }
    return Timestamp.from(instant);
  }

  private static String printCalendar(GregorianCalendar calendar) {
    return String.join(
        " ",
        Long.toString(calendar.getTimeInMillis()),
        calendar.getTimeZone().getID(),
        Boolean.toString(calendar.isLenient()),
        Integer.toString(calendar.getFirstDayOfWeek()),
        Integer.toString(calendar.getMinimalDaysInFirstWeek()),
        Long.toString(calendar.getGregorianChange().getTime()));
  }

  private static Calendar parseCalendar(String[] parts) {
    GregorianCalendar calendar = new GregorianCalendar(TimeZone.getTimeZone(parts[1]));
    calendar.setLenient(Boolean.parseBoolean(parts[2]));
    calendar.setFirstDayOfWeek(Integer.parseInt(parts[3]));
    calendar.setMinimalDaysInFirstWeek(Integer.parseInt(parts[4]));
    calendar.setGregorianChange(new Date(Long.parseLong(parts[5])));
    calendar.setTimeInMillis(Long.parseLong(parts[0]));
    return calendar;
  }

  /** A language tag, or the three old-style parts of a locale that no tag describes. */
  private static String printLocale(Locale locale) {
    String tag = locale.toLanguageTag();
    return Locale.forLanguageTag(tag).equals(locale)
        ? tag
        : String.join("/", locale.getLanguage(), locale.getCountry(), locale.getVariant());
  }

  private static Locale parseLocale(String[] parts) {
    return parts.length == 1
        ? Locale.forLanguageTag(parts[0])
        : new Locale(parts[0], parts[1], parts[2]);
  }

  private static InetAddress parseAddress(String hex) {
    try {
      return InetAddress.getByAddress(HexFormat.of().parseHex(hex));
    } catch (UnknownHostException e) {
      throw Fault.of(e);
    }
  }
}
