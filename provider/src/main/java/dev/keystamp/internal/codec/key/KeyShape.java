package dev.keystamp.internal.codec.key;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.guard.KnownClasses;
import dev.keystamp.internal.codec.reflect.ClassCache;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.Constants;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.reflect.SerialHooks;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/**
 * Finds what identifies a key of an application class, by asking the key's own {@code equals}. A
 * field is left out if a copy without it is still equal, and is simplified in the same way. So the
 * written fields always make an equal key, and unequal keys cannot collide.
 */
final class KeyShape {
  private static final ClassCache<KeyShape> SHAPES = new ClassCache<>(KeyShape::new);

  /**
   * One field.
   *
   * @param mayCacheHash whether it is an int named like a hash. Such a field is omitted as null,
   *     since zero may be its real content.
   */
  record KeyField(
      int index,
      Field field,
      String name,
      DeclaredType declared,
      @Nullable Object zero,
      boolean mayCacheHash) {
    boolean isOmitted(@Nullable Object content) {
      return content == null || (!mayCacheHash && content.equals(zero));
    }
  }

  /**
   * What has to be written of one key.
   *
   * @param unexplainedHash a field that holds the hash code and could not be left out
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Essence(KeyShape shape, @Nullable Object[] values, @Nullable Field unexplainedHash) {}

  final Class<?> type;

  /** In declaration order, which is also the order of each array of values. */
  final List<KeyField> parts = new ArrayList<>();

  final List<KeyField> byName;

  /** Likely caches first, so that a cache never stands in for what it was computed from. */
  private final List<KeyField> inProbingOrder;

  private final Class<?> equalsOwner;

  /** Whether it is known without probing, as of a record's generated {@code equals}. */
  private final boolean comparesAllFields;

  private final Equivalents equivalents;
  private final @Nullable Method resolver;
  private final @Nullable Constructor<?> canonical;
  private final ObjectInstantiator<?> allocator;

  private KeyShape(Class<?> type) {
    if (!Classes.isOpen(type)) {
      throw Fault.refused(type, "has state that Keystamp cannot read, so it cannot be in a key");
    }
    this.type = type;
    Set<String> names = new HashSet<>();
    for (Field field : Classes.allFields(type)) {
      String name = field.getName();
      boolean mayCacheHash = CachedHash.mayBe(field);
      while (!names.add(name)) {
        name += "^"; // It shadows a superclass's field.
      }
      Object zero = Classes.zero(field.getType());
      parts.add(
          new KeyField(
              parts.size(), Classes.open(field), name, DeclaredType.of(field), zero, mayCacheHash));
    }
    byName = parts.stream().sorted(Comparator.comparing(KeyField::name)).toList();
    inProbingOrder = byName.stream().sorted(Comparator.comparingInt(KeyShape::rank)).toList();
    Method equals = Classes.equalsOf(type);
    equalsOwner = equals.getDeclaringClass();
    comparesAllFields =
        (type.isRecord() && Modifier.isFinal(equals.getModifiers()))
            || KnownClasses.COMPARES_ALL_FIELDS.includes(type);
    equivalents = new Equivalents(type, equalsOwner);
    resolver = SerialHooks.readResolve(type);
    canonical = type.isRecord() ? Classes.canonicalConstructor(type) : null;
    allocator = Classes.allocator(type);
    if (canonical == null) {
      Classes.requireSettable(parts.stream().map(KeyField::field).toList(), allocator);
    }
  }

  static KeyShape of(Class<?> type) {
    return SHAPES.get(type);
  }

  /**
   * The constant that a key without an {@code equals} is, or null. One that can be changed does not
   * count, since its name would then stand for different things.
   */
  static Constants.@Nullable Constant constantOf(Object key) {
    Class<?> type = key.getClass();
    if (Classes.hasOwnEquals(type) || type.isHidden() || SerialHooks.readResolve(type) != null) {
      return null;
    }
    Constants.Constant constant = Constants.of(type).holding(key);
    boolean fixed =
        constant != null
            && (constant.isSingleton()
                || (Classes.isOpen(type)
                    && Classes.allFields(type).stream()
                        .allMatch(field -> Modifier.isFinal(field.getModifiers()))));
    return fixed ? constant : null;
  }

  private static int rank(KeyField part) {
    if (part.mayCacheHash()) {
      return 3;
    }
    if (Classes.isTransient(part.field())) {
      return 0;
    }
    return Modifier.isFinal(part.field().getModifiers()) ? 2 : 1;
  }

  KeyField part(String name) {
    for (KeyField part : parts) {
      if (part.name().equals(name)) {
        return part;
      }
    }
    throw Fault.changed(type);
  }

  @Nullable Object[] omitted() {
    return new Object[parts.size()];
  }

  Essence essenceOf(Object key) throws ReflectiveOperationException {
    if (comparesAllFields) {
      return new Essence(this, withoutTransients(valuesOf(key)), null);
    }
    Object plain = equivalents.plainest(key);
    return (plain.getClass() == type ? this : of(plain.getClass())).essenceOfPlain(plain);
  }

  private Essence essenceOfPlain(Object key) throws ReflectiveOperationException {
    if (equalsOwner != type
        && !Classes.isJdk(equalsOwner)
        && !Modifier.isAbstract(equalsOwner.getModifiers())) {
      // A subclass that inherits equals may well equal an instance of its superclass.
      KeyShape general = of(equalsOwner);
      if (general.reproduces(key, general.valuesOf(key))) {
        return general.probe(key);
      }
    }
    return probe(key);
  }

  private Essence probe(Object key) throws ReflectiveOperationException {
    int hash = key.hashCode(); // First, as it may fill a lazy cache.
    @Nullable Object[] values = valuesOf(key);
    if (!reproduces(key, values)) {
      return singleton(key, values);
    }
    Field unexplained = null;
    for (KeyField part : inProbingOrder) {
      Object content = values[part.index()];
      if (part.mayCacheHash()) {
        boolean isHash = Objects.equals(content, hash);
        if (!omitHash(key, values, part, isHash) && isHash) {
          unexplained = part.field();
        }
      } else if (!part.isOmitted(content) && !substitute(key, values, part, null)) {
        simplify(key, values, part);
      }
    }
    for (KeyField part : parts) {
      Object content = values[part.index()];
      if (content != null && content.getClass().isArray()) {
        dropSlack(key, values, part, content);
      }
    }
    return new Essence(this, values, unexplained);
  }

  private Essence singleton(Object key, @Nullable Object[] values)
      throws ReflectiveOperationException {
    if (resolver == null || !key.equals(restore(withoutTransients(values)))) {
      throw Fault.refused(
          type,
          "does not equal a copy of itself; a key needs equals and hashCode that compare content,"
              + " or a KeyMapper");
    }
    return new Essence(this, values, null);
  }

  private @Nullable Object[] withoutTransients(@Nullable Object[] values) {
    for (KeyField part : parts) {
      if (Classes.isTransient(part.field())) {
        values[part.index()] = null;
      }
    }
    return values;
  }

  private boolean omitHash(Object key, @Nullable Object[] values, KeyField part, boolean isHash)
      throws ReflectiveOperationException {
    Object content = values[part.index()];
    boolean omit = isHash && KnownClasses.DERIVED_HASH.includes(type);
    if (!omit) {
      values[part.index()] = Objects.equals(content, 0) ? 1 : 0;
      omit = reproduces(key, values);
    }
    values[part.index()] = null;
    if (!omit && !(isHash && key.equals(restore(values)))) {
      values[part.index()] = content;
      return false;
    }
    return true;
  }

  private void simplify(Object key, @Nullable Object[] values, KeyField part) {
    Object content = requireNonNull(values[part.index()]);
    // A record's constructor may refuse null in a component that its equals ignores.
    if (canonical == null || !(content instanceof String) || !substitute(key, values, part, "")) {
      FieldNormalizations.offer(
          content, part.field().getType(), plain -> substitute(key, values, part, plain));
    }
  }

  /**
   * Cuts a buffer down to the length that another field gives. What is still ignored then is a part
   * of somebody else's buffer, which equal keys would not share.
   */
  private void dropSlack(Object key, @Nullable Object[] values, KeyField part, Object array) {
    int length = Array.getLength(array);
    boolean sized = false;
    for (KeyField other : parts) {
      if (other.field().getType() == int.class && !other.mayCacheHash()) {
        int used = values[other.index()] instanceof Integer count ? count : 0;
        sized = true;
        if (used >= 0
            && used < length
            && substitute(key, values, part, FieldNormalizations.head(array, used))) {
          length = used;
        }
      }
    }
    Object kept = requireNonNull(values[part.index()]);
    for (int index : sized && length > 0 ? new int[] {0, length - 1} : new int[0]) {
      Object altered = FieldNormalizations.altered(kept, index);
      if (altered != null && substitute(key, values, part, altered)) {
        throw Fault.refused(type, "compares only a part of an array; copy it, or add a KeyMapper")
            .in(part.field());
      }
    }
  }

  /** Keeps the candidate in {@code values} if the key is still the same with it. */
  private boolean substitute(
      Object key, @Nullable Object[] values, KeyField part, @Nullable Object candidate) {
    Object content = values[part.index()];
    values[part.index()] = candidate;
    boolean same = !Objects.equals(content, candidate) && reproduces(key, values);
    values[part.index()] = same ? candidate : content;
    return same;
  }

  private boolean reproduces(Object key, @Nullable Object[] values) {
    try {
      Object copy = build(values);
      return key.equals(copy) && copy.equals(key);
    } catch (ReflectiveOperationException | RuntimeException | AssertionError needed) {
      return false;
    }
  }

  @Nullable Object[] valuesOf(Object key) throws IllegalAccessException {
    @Nullable Object[] values = omitted();
    for (KeyField part : parts) {
      values[part.index()] = part.field().get(key);
    }
    return values;
  }

  /** An instance with exactly these fields; null stands for a field's zero. */
  Object build(@Nullable Object[] values) throws ReflectiveOperationException {
    if (canonical != null) {
      @Nullable Object[] components = omitted();
      for (KeyField part : parts) {
        Object content = values[part.index()];
        components[part.index()] = content == null ? part.zero() : content;
      }
      return canonical.newInstance(components);
    }
    Object instance = allocator.newInstance();
    for (KeyField part : parts) {
      if (values[part.index()] != null) {
        part.field().set(instance, values[part.index()]);
      }
    }
    return instance;
  }

  /** A usable key from its written fields, with its cached hash computed again. */
  Object restore(@Nullable Object[] values) throws ReflectiveOperationException {
    Object key = build(values);
    for (KeyField part : parts) {
      if (part.mayCacheHash() && values[part.index()] == null && key.hashCode() == 0) {
        key = CachedHash.rebuild(this, part, values);
      }
    }
    return resolver == null ? key : requireNonNull(resolver.invoke(key));
  }
}
