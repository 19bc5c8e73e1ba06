package dev.keystamp.internal.codec.key;

import dev.keystamp.internal.codec.reflect.Classes;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The usual ways in which {@code equals} overlooks how a field's content is written. Each offers
 * the plainest spelling, which all the keys that are equal in this way share. The one that takes
 * the offer checks that the key is still equal, so a wrong guess changes nothing.
 */
final class FieldNormalizations {
  private FieldNormalizations() {}

  /** Takes a spelling if the key stays equal with it, and tells whether it did. */
  interface Taker {
    boolean offer(Object spelling);
  }

  /** Offers spellings, each plainer than the one that was last taken. */
  static void offer(Object content, Class<?> declared, Taker takes) {
    if (content instanceof String text) {
      String trimmed = either(text, text.trim(), takes);
      String bare = either(trimmed, trimmed.strip(), takes);
      String folded = bare.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
      if (!folded.equals(bare) && !takes.offer(folded)) {
        String lower = bare.toLowerCase(Locale.ROOT);
        if (!lower.equals(folded)) {
          takes.offer(lower);
        }
      }
    } else if (content instanceof Number number) {
      offerNumber(number, declared, takes);
    } else if (content instanceof List<?> list
        && list.size() > 1
        && declared.isAssignableFrom(ArrayList.class)) {
      offerList(list, takes);
    }
  }

  private static String either(String current, String plainer, Taker takes) {
    return !plainer.equals(current) && takes.offer(plainer) ? plainer : current;
  }

  /** A JSON tree's number, for one, equals that number in any other class. */
  private static void offerNumber(Number number, Class<?> declared, Taker takes) {
    if (declared.isAssignableFrom(Number.class) && !(number instanceof Long)) {
      boolean whole = number.doubleValue() == (double) number.longValue();
      if (whole ? takes.offer(number.longValue()) : takes.offer(number.doubleValue())) {
        return;
      }
    }
    if (number instanceof BigDecimal decimal) {
      takes.offer(decimal.stripTrailingZeros());
    }
  }

  /** A list may be compared without its order, and without its repeats. */
  private static void offerList(List<?> list, Taker takes) {
    Object first = list.get(0);
    if (!(first instanceof Comparable)) {
      return;
    }
    Class<?> type = first instanceof Enum<?> one ? one.getDeclaringClass() : first.getClass();
    if ((type.isEnum() || Classes.isJdk(type)) && list.stream().allMatch(type::isInstance)) {
      List<Object> sorted = new ArrayList<>(list);
      sorted.sort(null);
      List<Object> distinct = new ArrayList<>(new LinkedHashSet<>(sorted));
      if (distinct.size() == sorted.size() || !takes.offer(distinct)) {
        takes.offer(sorted);
      }
    }
  }

  /** The array's first elements. */
  static Object head(Object array, int length) {
    Object head = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, head, 0, length);
    return head;
  }

  /** A buffer with another byte or character at one place; null for any other array. */
  static @Nullable Object altered(Object array, int index) {
    Object copy = head(array, Array.getLength(array));
    if (copy instanceof byte[] bytes) {
      bytes[index] ^= (byte) 0xDF;
    } else if (copy instanceof char[] chars) {
      chars[index] ^= (char) 0xDF;
    } else {
      return null;
    }
    return copy;
  }
}
