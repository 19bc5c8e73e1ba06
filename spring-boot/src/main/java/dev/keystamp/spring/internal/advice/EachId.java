package dev.keystamp.spring.internal.advice;

import dev.keystamp.spring.annotation.CacheEach;
import java.lang.reflect.Method;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.CollectionFactory;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.expression.Expression;

/** The items of a {@link CacheEach} method: one for each distinct id in its collection. */
final class EachId implements Items {
  private final int position;
  private final Class<?> idsType;
  private final Class<?> resultType;
  private final @Nullable Expression idOfValue;
  private final MethodExpressions expressions;

  /**
   * Checks the method.
   *
   * @param stores whether values are taken from its result
   */
  EachId(
      CacheEach each,
      Method method,
      Class<?> resultType,
      boolean stores,
      MethodExpressions expressions) {
    this.position = positionOfIds(each, method);
    this.idsType = method.getParameterTypes()[position];
    this.resultType = resultType;
    this.idOfValue = MethodExpressions.parse(each.id());
    this.expressions = expressions;
    boolean byId = resultType.isAssignableFrom(LinkedHashMap.class) && resultType != Object.class;
    if (stores && !byId && !(isCollection(resultType) && idOfValue != null)) {
      throw new IllegalArgumentException(
          "@CacheEach needs a Map by id as the result, or a List or Set together with an id"
              + " expression, as in @CacheEach(id = \"#result.id\")");
    }
  }

  private static boolean isCollection(Class<?> type) {
    return Iterable.class.isAssignableFrom(type)
        && (type.isAssignableFrom(ArrayList.class) || type.isAssignableFrom(LinkedHashSet.class));
  }

  private static int positionOfIds(CacheEach each, Method method) {
    String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
    int[] candidates =
        IntStream.range(0, method.getParameterCount())
            .filter(i -> isCollection(method.getParameterTypes()[i]))
            .filter(
                i ->
                    each.argument().isEmpty()
                        || (names != null && each.argument().equals(names[i])))
            .toArray();
    if (candidates.length != 1 || method.isVarArgs()) {
      throw new IllegalArgumentException(
          "@CacheEach needs one List, Set, Collection or Iterable among the arguments, and no"
              + " varargs. Among several, name it with 'argument' and compile with -parameters");
    }
    return candidates[0];
  }

  @Override
  public List<Item> split(Object[] args) {
    Set<Object> ids = new LinkedHashSet<>();
    if (args[position] instanceof Iterable<?> given) {
      given.forEach(ids::add);
    }
    List<Item> items = new ArrayList<>(ids.size());
    for (Object id : ids) {
      Object[] own = args.clone();
      own[position] = id;
      items.add(new Item(own));
    }
    return items;
  }

  @Override
  public Object[] arguments(Object[] original, List<Item> items) {
    Collection<Object> ids = collectionOf(idsType, items.size());
    items.forEach(item -> ids.add(item.args[position]));
    Object[] fewer = original.clone();
    fewer[position] = ids;
    return fewer;
  }

  private static <T extends @Nullable Object> Collection<T> collectionOf(Class<?> type, int size) {
    return type.isAssignableFrom(ArrayList.class)
        ? new ArrayList<>(size)
        : CollectionFactory.createCollection(type, size);
  }

  @Override
  public List<@Nullable Object> distribute(
      @Nullable Object result, List<Item> items, Object target) {
    Map<@Nullable Object, List<@Nullable Object>> byId = new LinkedHashMap<>();
    if (result instanceof Map<?, ?> map) {
      map.forEach((id, value) -> partsOf(byId, id).add(value));
    } else if (result instanceof Iterable<?> values && idOfValue != null) {
      for (Object value : values) {
        Object id =
            value == null
                ? null
                : idOfValue.getValue(expressions.context(List.of(), target, new Object[0], value));
        partsOf(byId, id).add(value);
      }
    }
    for (Item item : items) {
      List<@Nullable Object> parts = byId.get(item.args[position]);
      if (parts != null && parts.size() == 1) {
        item.returned(parts.get(0));
        byId.remove(item.args[position]);
      }
    }
    List<@Nullable Object> surplus = new ArrayList<>(0);
    byId.forEach(
        (id, parts) ->
            parts.forEach(
                part -> surplus.add(isMap() ? new AbstractMap.SimpleEntry<>(id, part) : part)));
    return surplus;
  }

  private static List<@Nullable Object> partsOf(
      Map<@Nullable Object, List<@Nullable Object>> byId, @Nullable Object id) {
    return byId.computeIfAbsent(id, absent -> new ArrayList<>(1));
  }

  private boolean isMap() {
    return Map.class.isAssignableFrom(resultType);
  }

  /** A null that another method has cached for a missing row is left out, as that row would be. */
  @Override
  public Object join(List<Item> items, List<@Nullable Object> surplus) {
    List<Item> present =
        items.stream()
            .filter(item -> item.isHit() ? item.value() != null : item.hasValue())
            .toList();
    if (isMap()) {
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      present.forEach(item -> map.put(item.args[position], item.value()));
      for (Object part : surplus) {
        if (part instanceof Map.Entry<?, ?> entry) {
          map.put(entry.getKey(), entry.getValue());
        }
      }
      return map;
    }
    Collection<@Nullable Object> values = collectionOf(resultType, present.size());
    present.forEach(item -> values.add(item.value()));
    values.addAll(surplus);
    return values;
  }
}
