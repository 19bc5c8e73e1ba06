package dev.keystamp.internal.codec.key;

import dev.keystamp.KeyMapper;
import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.fault.Limits;
import dev.keystamp.internal.codec.guard.ClassGuard;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.Constants;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.MathContext;
import java.net.URI;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes the canonical text of one key. {@link KeyReader} reads it. */
public final class KeyWriter {
  private static final Pattern URI_ESCAPE = Pattern.compile("%\\p{XDigit}{2}");

  private final ClassGuard guard;
  private final KeyMappers mappers;
  private final StringBuilder out = new StringBuilder(64);
  private int depth;

  /** Counts the objects written whose {@code hashCode} differs between JVMs. */
  private int identityHashed;

  public KeyWriter(ClassGuard guard, KeyMappers mappers) {
    this.mappers = mappers;
    this.guard = guard;
  }

  public static void checkLength(int length) {
    if (length > Limits.KEY_BYTES) {
      throw Fault.corrupt("it is longer than " + Limits.KEY_BYTES + " bytes");
    }
  }

  static void checkDepth(int depth) {
    if (depth > Limits.KEY_DEPTH) {
      throw Fault.corrupt("it is cyclic or nested more than " + Limits.KEY_DEPTH + " objects deep");
    }
  }

  /** Whether this is half of a character, which UTF-8 cannot hold. */
  public static boolean isLoneSurrogate(String text, int i) {
    char c = text.charAt(i);
    if (!Character.isSurrogate(c)) {
      return false;
    }
    return Character.isHighSurrogate(c)
        ? i + 1 == text.length() || !Character.isLowSurrogate(text.charAt(i + 1))
        : i == 0 || !Character.isHighSurrogate(text.charAt(i - 1));
  }

  public String textOf(Object key) throws ReflectiveOperationException {
    write(key);
    return out.toString();
  }

  private void write(@Nullable Object value) throws ReflectiveOperationException {
    checkLength(out.length());
    if (value == null) {
      out.append('~');
    } else if (!writeSimple(value)) {
      checkDepth(++depth);
      KeyMapper<Object> mapper = mappers.of(value);
      if (mapper != null) {
        out.append(mapper.type().getName());
        quote(mapper.toText(value));
      } else if (value.getClass().isArray()) {
        writeArray(value);
      } else {
        writeComposite(value);
      }
      depth--;
    }
  }

  private boolean writeSimple(Object value) {
    if (value instanceof String text) {
      quote(text);
    } else if (value instanceof Long number) {
      out.append(number.longValue());
    } else if (value instanceof Integer number) {
      out.append(number.intValue()).append('i');
    } else if (value instanceof UUID id) {
      out.append('@').append(id);
    } else if (value instanceof Enum<?> constant) {
      identityHashed++;
      writeName(constant.getDeclaringClass()).append(':').append(constant.name());
    } else if (value instanceof Boolean truth) {
      out.append(truth.booleanValue());
    } else if (value instanceof Short || value instanceof Byte) {
      out.append(value).append(value instanceof Short ? 's' : 'b');
    } else if (value instanceof Double || value instanceof Float) {
      writeFraction((Number) value);
    } else if (value instanceof Class<?> type) {
      identityHashed++;
      out.append("class");
      quote(nameOf(type.arrayType()));
    } else {
      return false;
    }
    return true;
  }

  private void writeComposite(Object value) throws ReflectiveOperationException {
    boolean jdk = Classes.isJdk(value.getClass());
    if (value instanceof List<?> list && (jdk || followsContract(list, new ArrayList<>(list)))) {
      writeAll("", list);
    } else if (value instanceof Set<?> set && followsContract(set, new HashSet<>(set))) {
      writeSorted("set", set, false);
    } else if (value instanceof Map<?, ?> map
        && !(map instanceof IdentityHashMap)
        && (jdk || followsContract(map, new HashMap<>(map)))) {
      writeSorted("map", map.entrySet(), true);
    } else if (value instanceof Map.Entry<?, ?> entry
        && (jdk || followsContract(entry, new AbstractMap.SimpleEntry<>(entry)))) {
      writeAll("entry", Arrays.asList(entry.getKey(), entry.getValue()));
    } else if (value instanceof Optional<?> optional) {
      writeAll("optional", optional.stream().toList());
    } else if (jdk) {
      writeText(value);
    } else {
      writeObject(value);
    }
  }

  private static boolean followsContract(Object value, Object plainCopy) {
    return value.equals(plainCopy) && plainCopy.equals(value);
  }

  private void writeText(Object value) {
    TextForm form = TextForm.of(value.getClass());
    if (form == null) {
      throw Fault.refused(value.getClass(), "is not one of the JDK types that a key can hold");
    }
    out.append(form.label);
    quote(form.print(value instanceof URI uri ? withoutCase(uri) : value));
  }

  private void writeObject(Object value) throws ReflectiveOperationException {
    guard.admit(value.getClass());
    Constants.Constant constant = KeyShape.constantOf(value);
    if (constant != null) {
      identityHashed++;
      writeName(value.getClass()).append(':').append(constant.name());
      return;
    }
    KeyShape.Essence essence = KeyShape.of(value.getClass()).essenceOf(value);
    int identityHashedBefore = identityHashed;
    writeName(essence.shape().type).append('(');
    int start = out.length();
    for (KeyShape.KeyField part : essence.shape().byName) {
      Object content = essence.values()[part.index()];
      if (part.isOmitted(content)) {
        continue;
      }
      out.append(out.length() > start ? "," : "").append(part.name()).append('=');
      try {
        write(content);
      } catch (Fault fault) {
        throw fault.in(part.field());
      }
    }
    out.append(')');
    Field hash = essence.unexplainedHash();
    if (hash != null && identityHashed > identityHashedBefore) {
      throw Fault.refused(
              value.getClass(),
              "compares a stored hash that may differ between JVMs, as those of enums do;"
                  + " leave it out of equals, or compute it in the constructor")
          .in(hash);
    }
  }

  private void writeArray(Object array) throws ReflectiveOperationException {
    if (array instanceof byte[] bytes) {
      out.append("bytes");
      quote(HexFormat.of().formatHex(bytes));
    } else if (array instanceof Object[] objects) {
      // Arrays.equals and deepEquals ignore the component type of object arrays.
      writeAll("array", Arrays.asList(objects));
    } else {
      Object[] boxes = new Object[Array.getLength(array)];
      Arrays.setAll(boxes, i -> Array.get(array, i));
      writeAll(array.getClass().getComponentType().getName(), Arrays.asList(boxes));
    }
  }

  private void writeAll(String label, List<?> elements) throws ReflectiveOperationException {
    out.append(label).append('[');
    int start = out.length();
    for (Object element : elements) {
      out.append(out.length() > start ? "," : "");
      write(element);
    }
    out.append(']');
  }

  private void writeSorted(String label, Set<?> elements, boolean asPairs)
      throws ReflectiveOperationException {
    List<String> texts = new ArrayList<>();
    int start = out.length();
    for (Object element : elements) {
      int from = out.length();
      if (asPairs && element instanceof Map.Entry<?, ?> entry) {
        write(entry.getKey());
        out.append('=');
        write(entry.getValue());
      } else {
        write(element);
      }
      texts.add(out.substring(from));
    }
    Collections.sort(texts);
    out.setLength(start);
    out.append(label).append('[').append(String.join(",", texts)).append(']');
  }

  /** {@code Double.toString} changed its digits in JDK 19, so they are chosen here. */
  private void writeFraction(Number number) {
    double exact = number.doubleValue();
    boolean single = number instanceof Float;
    if (!Double.isFinite(exact) || exact == 0) {
      out.append(Double.isNaN(exact) || exact > 0 ? "+" : "").append(exact);
    } else {
      BigDecimal rounded;
      int digits = single ? 6 : 15;
      do {
        rounded = new BigDecimal(exact).round(new MathContext(digits++)).stripTrailingZeros();
      } while (!number.equals(KeyReader.parseFraction(rounded.toString(), single)));
      out.append(rounded);
    }
    out.append(single ? 'f' : 'd');
  }

  private StringBuilder writeName(Class<?> type) {
    return out.append(nameOf(type));
  }

  private String nameOf(Class<?> type) {
    guard.admit(type);
    return type.getName();
  }

  private void quote(String text) {
    checkLength(text.length());
    out.append('\'');
    int copied = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\'' || c == '%' || isLoneSurrogate(text, i)) {
        out.append(text, copied, i).append('%').append(HexFormat.of().toHexDigits(c));
        copied = i + 1;
      }
    }
    out.append(copied == 0 ? text : text.substring(copied)).append('\'');
  }

  /** {@link URI#equals} ignores the case of scheme, host and escapes, and how a port is written. */
  private static URI withoutCase(URI uri) {
    StringBuilder text = new StringBuilder();
    if (uri.getScheme() != null) {
      text.append(uri.getScheme().toLowerCase(Locale.ROOT)).append(':');
    }
    if (uri.isOpaque()) {
      text.append(uri.getRawSchemeSpecificPart());
    } else {
      if (uri.getHost() != null) {
        text.append("//").append(uri.getRawUserInfo() == null ? "" : uri.getRawUserInfo() + "@");
        text.append(uri.getHost().toLowerCase(Locale.ROOT));
        text.append(uri.getPort() < 0 ? "" : ":" + uri.getPort());
      } else if (uri.getRawAuthority() != null || uri.getRawPath().startsWith("//")) {
        text.append("//").append(Objects.toString(uri.getRawAuthority(), ""));
      }
      text.append(uri.getRawPath());
      text.append(uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery());
    }
    text.append(uri.getRawFragment() == null ? "" : "#" + uri.getRawFragment());
    URI plain =
        URI.create(URI_ESCAPE.matcher(text).replaceAll(e -> e.group().toUpperCase(Locale.ROOT)));
    return plain.equals(uri) ? plain : uri;
  }
}
