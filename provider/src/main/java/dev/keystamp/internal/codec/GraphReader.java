package dev.keystamp.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.io.Input;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads one value from bytes that it neither trusts nor changes. What it allocates and the hashing
 * it causes stay in proportion to the number of bytes.
 */
final class GraphReader extends Input {
  private static final int UNTRACKED = -1;
  private static final long HASHING_ALLOWANCE = 1 << 24;
  private static final long HASHING_PER_BYTE = 64;

  final Catalog catalog;
  private @Nullable Object[] objects = new Object[8];

  /** How many objects hashing each numbered object may visit; zero while it is being read. */
  private int[] weights = new int[8];

  private int objectCount;
  private Plan[] classes = new Plan[4];
  private int classCount;
  private int depth;
  private int unclaimed;
  private long weight;
  private long hashingLeft;
  private boolean cyclic;
  private @Nullable List<Runnable> finishers;

  GraphReader(Catalog catalog, byte[] bytes, int offset, int length) {
    super(bytes, offset, length);
    this.catalog = catalog;
    maxArraySize = length;
    unclaimed = length;
    hashingLeft = HASHING_ALLOWANCE + HASHING_PER_BYTE * length;
  }

  /** Hibernate's stand-in for an entity that is not loaded; the proxy's own class is generated. */
  static boolean isLazyProxy(Plan standIn) {
    return standIn.type.getName().startsWith("org.hibernate.proxy.");
  }

  @Override
  protected int require(int required) {
    int remaining = limit - position;
    if (required < 0 || remaining < required) {
      throw Fault.corrupt("the payload ends early");
    }
    return remaining;
  }

  Object readRoot(Class<?> declaredType) {
    Object root = readValue(new Declared(Classes.boxed(declaredType), null, null));
    if (root == null || position != limit) {
      throw Fault.corrupt("the payload is not exactly one value");
    }
    if (finishers != null) {
      finishers.forEach(Runnable::run);
    }
    return root;
  }

  void born(int number, Object instance) {
    objects[number] = instance;
  }

  /** Whether some object read so far refers to one that was not yet complete. */
  boolean isCyclic() {
    return cyclic;
  }

  void whenComplete(Runnable finisher) {
    if (finishers == null) {
      finishers = new ArrayList<>();
    }
    finishers.add(finisher);
  }

  /** Makes sure that a set or map which was built during a cycle finds its own keys. */
  void checkWhenComplete(@Nullable Object built) {
    if (cyclic && (built instanceof Set || built instanceof Map)) {
      Set<?> keys = built instanceof Map<?, ?> map ? map.keySet() : (Set<?>) built;
      whenComplete(
          () -> {
            if (!keys.containsAll(new ArrayList<>(keys))) {
              throw Fault.refused(built.getClass(), "hashes objects that are part of a cycle");
            }
          });
    }
  }

  /** Reads the number of elements that follow, each of which takes at least one byte. */
  int readCount() {
    int count = readUnsigned();
    require(count);
    unclaimed -= count;
    if (unclaimed < 0) {
      throw Fault.corrupt("the payload claims more elements than it has bytes");
    }
    weight += count;
    return count;
  }

  /** Kryo's variable-length int, with its commonest case short enough to be inlined. */
  int readUnsigned() {
    return position < limit && buffer[position] >= 0 ? buffer[position++] : readVarInt(true);
  }

  long readSigned() {
    return readVarLong(false);
  }

  byte[] readBlock() {
    return readBytes(readCount());
  }

  Class<?> readClassName(Class<?> holder) {
    return catalog.guard.load(readRequiredText(), holder);
  }

  String readRequiredText() {
    return requireNonNull(readText(), "text is missing");
  }

  @SuppressWarnings("deprecation") // A zero high byte is exact for Latin-1, and fastest.
  @Nullable String readText() {
    int header = readUnsigned();
    String text;
    if (header >= Tag.TEXT_LATIN) {
      int length = header - Tag.TEXT_LATIN;
      require(length);
      text = new String(buffer, 0, position, length);
      position += length;
    } else if (header == Tag.TEXT_WIDE) {
      text = readString();
    } else {
      return header == Tag.NULL ? null : (String) readReference();
    }
    if (text.length() >= Tag.SHARED_TEXT_LENGTH) {
      int number = track();
      objects[number] = text;
      weights[number] = 1;
    }
    return text;
  }

  /** Reads an object that is about to be hashed or compared. */
  @Nullable Object readKey(Declared declared) {
    long before = weight;
    Object key = readValue(declared);
    hashingLeft -= weight - before;
    if (hashingLeft < 0) {
      throw Fault.corrupt("its sets share so many nested collections that hashing would not end");
    }
    return key;
  }

  @Nullable Object readValue(Declared declared) {
    int tag = readUnsigned();
    Class<?> holder = declared.raw();
    Object value;
    try {
      value =
          switch (tag) {
            case Tag.NULL -> null;
            case Tag.STRING -> readText();
            case Tag.REFERENCE -> readReference();
            case Tag.STAND_IN -> readStandIn(holder);
            default -> readObject(readPlan(tag, holder), declared);
          };
    } catch (Throwable e) {
      throw Fault.of(e);
    }
    if (value != null && !holder.isInstance(value)) {
      throw ClassGuard.misplaced(value.getClass(), holder);
    }
    return value;
  }

  private @Nullable Object readObject(Plan plan, Declared declared) throws Throwable {
    if (!plan.tracked) {
      return plan.read(this, declared, UNTRACKED);
    }
    if (++depth > Limits.VALUE_DEPTH) {
      throw Fault.corrupt("it is nested more than " + Limits.VALUE_DEPTH + " objects deep");
    }
    int number = track();
    long before = weight;
    Object value = plan.read(this, declared, number);
    // An entity's hashCode seldom descends into all that it refers to; a record's does.
    weight = (plan instanceof FieldsPlan || plan instanceof HookedPlan ? before : weight) + 1;
    objects[number] = value;
    weights[number] = (int) Math.min(weight - before, Integer.MAX_VALUE);
    depth--;
    return value;
  }

  private @Nullable Object readStandIn(Class<?> holder) throws Throwable {
    Class<?> origin = readClassName(holder);
    int tag = readUnsigned();
    if (tag == Tag.REFERENCE) {
      return readReference();
    }
    Plan plan = readPlan(tag, Object.class);
    boolean plausible =
        isLazyProxy(plan)
            ? !Classes.isJdk(origin)
            : Classes.substitution(origin, "writeReplace") != null;
    if (!plausible || !plan.resolves()) {
      throw Fault.refused(plan.type, "cannot stand in for " + origin.getName());
    }
    return readObject(plan, Declared.ANY);
  }

  private Plan readPlan(int tag, Class<?> holder) {
    if (tag == Tag.NAMED || tag == Tag.DECLARED) {
      Plan plan = tag == Tag.NAMED ? readNamed(holder) : readDeclared(holder);
      if (classCount == classes.length) {
        classes = Arrays.copyOf(classes, classCount * 2);
      }
      classes[classCount++] = plan;
      return plan;
    }
    if (tag < 0 || tag >= Tag.FIRST_SEEN + classCount) {
      throw Fault.corrupt("unknown tag " + tag);
    }
    Plan plan = tag < Tag.FIRST_SEEN ? Plans.builtIn(tag) : classes[tag - Tag.FIRST_SEEN];
    if (!holder.isAssignableFrom(plan.type) && !Plans.holdsLambda(holder, plan.type)) {
      throw ClassGuard.misplaced(plan.type, holder);
    }
    return plan;
  }

  private Plan readDeclared(Class<?> holder) {
    int fingerprint = readInt();
    Plan plan = catalog.recent(fingerprint);
    return plan != null && plan.type == holder ? plan : catalog.planFor(holder, fingerprint);
  }

  private Plan readNamed(Class<?> holder) {
    int fingerprint = readInt();
    int length = readUnsigned();
    require(length);
    int start = position;
    position += length;
    Plan plan = catalog.recent(fingerprint);
    if (plan != null
        && holder.isAssignableFrom(plan.type)
        && Arrays.equals(plan.name, 0, plan.name.length, buffer, start, position)) {
      return plan;
    }
    String name = new String(buffer, start, length, UTF_8);
    boolean lambda = name.equals(Plans.LAMBDA.getName()) && Plans.holdsLambda(holder, Plans.LAMBDA);
    return catalog.planFor(lambda ? Plans.LAMBDA : catalog.guard.load(name, holder), fingerprint);
  }

  private @Nullable Object readReference() {
    int number = readUnsigned();
    if (number < 0 || number >= objectCount || (weights[number] == 0 && objects[number] == null)) {
      throw Fault.corrupt("a reference leads nowhere");
    }
    cyclic |= weights[number] == 0;
    weight += weights[number];
    return objects[number];
  }

  private int track() {
    if (objectCount == objects.length) {
      objects = Arrays.copyOf(objects, objectCount * 4);
      weights = Arrays.copyOf(weights, objectCount * 4);
    }
    return objectCount++;
  }
}
