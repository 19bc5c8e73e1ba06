package dev.keystamp.internal.codec.key;

import dev.keystamp.KeyMapper;
import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.guard.ClassGuard;
import dev.keystamp.internal.codec.reflect.Constants;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import java.lang.reflect.Array;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads the text that {@link KeyWriter} wrote, without trusting it. */
public final class KeyReader {
  private static final String PUNCTUATION = "'[](),=:";
  private static final int ESCAPE_DIGITS = 4;

  private final ClassGuard guard;
  private final KeyMappers mappers;
  private final String text;
  private int at;
  private int depth;

  public KeyReader(ClassGuard guard, KeyMappers mappers, String text, int start) {
    this.mappers = mappers;
    this.guard = guard;
    this.text = text;
    this.at = start;
  }

  public static boolean startsNumber(char first) {
    return (first >= '0' && first <= '9') || first == '-' || first == '+';
  }

  static Number parseFraction(String digits, boolean single) {
    if (single) {
      return Float.valueOf(digits);
    }
    return Double.valueOf(digits);
  }

  public Object readRoot(Class<?> declaredType) throws ReflectiveOperationException {
    Object key = read(DeclaredType.of(declaredType));
    if (key == null || at != text.length()) {
      throw Fault.corrupt("the bytes are not exactly one key");
    }
    return key;
  }

  private @Nullable Object read(DeclaredType declared) throws ReflectiveOperationException {
    KeyWriter.checkDepth(depth++);
    String word = readWord();
    Object value;
    if (take('\'')) {
      value = readQuoted(word);
    } else if (take('[')) {
      value = readSequence(word, declared);
    } else if (take('(')) {
      value = readObject(guard.load(word, declared.raw()));
    } else if (take(':')) {
      value = readConstant(guard.load(word, declared.raw()));
    } else {
      value = parseWord(word);
    }
    depth--;
    return value == null ? null : KeyFitting.fit(value, declared);
  }

  private static @Nullable Object parseWord(String word) {
    if (word.startsWith("@")) {
      return UUID.fromString(word.substring(1));
    }
    if (word.equals("true") || word.equals("false")) {
      return Boolean.valueOf(word);
    }
    if (word.equals("~")) {
      return null;
    }
    String digits = word.substring(0, word.length() - 1);
    return switch (word.charAt(word.length() - 1)) {
      case 'i' -> Integer.valueOf(digits);
      case 's' -> Short.valueOf(digits);
      case 'b' -> Byte.valueOf(digits);
      case 'f' -> parseFraction(digits, true);
      case 'd' -> parseFraction(digits, false);
      default -> Long.valueOf(word);
    };
  }

  private Object readQuoted(String label) {
    StringBuilder content = new StringBuilder();
    while (!take('\'')) {
      if (take('%')) {
        content.append((char) HexFormat.fromHexDigits(text, at, at + ESCAPE_DIGITS));
        at += ESCAPE_DIGITS;
      } else {
        content.append(text.charAt(at++));
      }
    }
    KeyMapper<Object> mapper = label.isEmpty() ? null : mappers.named(label);
    if (mapper != null) {
      return mapper.fromText(content.toString());
    }
    return switch (label) {
      case "" -> content.toString();
      case "bytes" -> HexFormat.of().parseHex(content);
      case "class" -> guard.load(content.toString(), Object.class).getComponentType();
      default -> TextForm.labelled(label).parse(content.toString());
    };
  }

  private Object readSequence(String label, DeclaredType declared)
      throws ReflectiveOperationException {
    Class<?> component = declared.raw().getComponentType();
    DeclaredType element = component != null ? DeclaredType.of(component) : declared.first();
    List<@Nullable Object> items = new ArrayList<>();
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (boolean first = true; hasNext(']', first); first = false) {
      Object item = read(element);
      if (label.equals("map")) {
        expect('=');
        map.put(item, read(declared.second()));
      } else {
        items.add(item);
      }
    }
    return switch (label) {
      case "" -> items;
      case "set" -> new LinkedHashSet<>(items);
      case "map" -> map;
      case "entry" -> new AbstractMap.SimpleImmutableEntry<>(items.get(0), items.get(1));
      case "optional" -> items.isEmpty() ? Optional.empty() : Optional.ofNullable(items.get(0));
      case "array" -> arrayOf(element.raw(), items);
      default -> arrayOf(primitive(label), items);
    };
  }

  private static Class<?> primitive(String name) {
    for (Class<?> type :
        List.of(
            boolean.class,
            char.class,
            short.class,
            int.class,
            long.class,
            float.class,
            double.class)) {
      if (type.getName().equals(name)) {
        return type;
      }
    }
    throw Fault.corrupt("unknown label " + name);
  }

  private static Object arrayOf(Class<?> component, List<@Nullable Object> items) {
    Object array = Array.newInstance(component, items.size());
    for (int i = 0; i < items.size(); i++) {
      Array.set(array, i, items.get(i));
    }
    return array;
  }

  private Object readObject(Class<?> type) throws ReflectiveOperationException {
    KeyShape shape = KeyShape.of(type);
    @Nullable Object[] values = shape.omitted();
    for (boolean first = true; hasNext(')', first); first = false) {
      KeyShape.KeyField part = shape.part(readWord());
      expect('=');
      values[part.index()] = read(part.declared());
    }
    return shape.restore(values);
  }

  private Object readConstant(Class<?> type) {
    String name = readWord();
    if (type.isEnum()) {
      for (Object constant : type.getEnumConstants()) {
        if (((Enum<?>) constant).name().equals(name)) {
          return constant;
        }
      }
    }
    Constants.Constant constant = Constants.of(type).named(name);
    if (constant == null) {
      throw Fault.changed(type);
    }
    return constant.value();
  }

  private String readWord() {
    int start = at;
    while (at < text.length() && PUNCTUATION.indexOf(text.charAt(at)) < 0) {
      at++;
    }
    return text.substring(start, at);
  }

  private boolean hasNext(char closing, boolean first) {
    if (take(closing)) {
      return false;
    }
    if (!first) {
      expect(',');
    }
    return true;
  }

  private boolean take(char c) {
    boolean present = at < text.length() && text.charAt(at) == c;
    at += present ? 1 : 0;
    return present;
  }

  private void expect(char c) {
    if (!take(c)) {
      throw Fault.corrupt("the key lacks " + c + " at " + at);
    }
  }
}
