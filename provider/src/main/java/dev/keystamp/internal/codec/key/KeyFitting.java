package dev.keystamp.internal.codec.key;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import java.lang.reflect.Modifier;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Collection;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Equal lists, sets, maps and dates share one text whatever their class. This turns the decoded one
 * into an equal object of the class that a field or a cache declares.
 */
@SuppressWarnings("JavaUtilDate") // Applications use these types as keys.
public final class KeyFitting {
  private KeyFitting() {}

  public static Object fit(Object value, Class<?> type) throws ReflectiveOperationException {
    return fit(value, DeclaredType.of(type));
  }

  static Object fit(Object value, DeclaredType declared) throws ReflectiveOperationException {
    Class<?> type = declared.raw();
    Object fitted = value;
    if (!type.isInstance(value)) {
      if (value instanceof Date date) {
        fitted = fitDate(date.getTime(), type);
      } else if (value instanceof Collection || value instanceof Map) {
        fitted = fitContainer(value, declared);
      }
    }
    if (!type.isInstance(fitted)) {
      throw Fault.misplaced(value.getClass(), type);
    }
    return fitted;
  }

  private static Object fitDate(long millis, Class<?> type) {
    if (type == Timestamp.class) {
      return new Timestamp(millis);
    }
    return type == Time.class ? new Time(millis) : new java.sql.Date(millis);
  }

  @SuppressWarnings({"unchecked", "rawtypes"}) // Element types are only known at run time.
  private static Object fitContainer(Object value, DeclaredType declared)
      throws ReflectiveOperationException {
    Class<?> type = declared.raw();
    Class<?> kind = value instanceof Map ? Map.class : Collection.class;
    if (!kind.isAssignableFrom(type)) {
      return value;
    }
    Class<?> enumType = declared.first().raw();
    Object target;
    if (type == EnumSet.class) {
      target = enumType.isEnum() ? EnumSet.noneOf((Class) enumType) : EnumSet.copyOf((Set) value);
    } else if (type == EnumMap.class) {
      target = enumType.isEnum() ? new EnumMap(enumType) : new EnumMap((Map) value);
    } else if (type.isInterface()) {
      target = value instanceof Map ? new ConcurrentSkipListMap<>() : new TreeSet<>();
    } else if (Modifier.isAbstract(type.getModifiers())) {
      return type.getMethod("copyOf", kind).invoke(null, value);
    } else {
      target = Classes.open(type.getDeclaredConstructor()).newInstance();
    }
    if (target instanceof Map map) {
      map.putAll((Map) value);
    } else {
      ((Collection) target).addAll((Collection) value);
    }
    return target;
  }
}
