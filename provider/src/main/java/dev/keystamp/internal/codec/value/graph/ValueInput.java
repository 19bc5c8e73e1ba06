package dev.keystamp.internal.codec.value.graph;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.io.Input;
import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.fault.Limits;
import dev.keystamp.internal.codec.guard.ClassGuard;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The stream of one value, whose bytes it neither trusts nor changes. What it allocates and the
 * hashing it causes stay in proportion to the number of bytes.
 */
public final class ValueInput extends Input {
  /** {@link Tag#DEEP} and the depth. */
  private static final int DEEP_HEADER = 1 + Integer.BYTES;

  private static final long HASHING_ALLOWANCE = 1 << 24;
  private static final long HASHING_PER_BYTE = 64;

  private static final Object[] NO_OBJECTS = {};
  private static final int[] NO_WEIGHTS = {};

  public final ValueKryo kryo;
  final ClassTable classes = new ClassTable();

  private final int length;
  private @Nullable Object[] objects = NO_OBJECTS;

  /** How many objects hashing each numbered object may visit; zero while it is being read. */
  private int[] weights = NO_WEIGHTS;

  private int objectCount;
  private int depth;
  private int unclaimed;
  private long weight;
  private long hashingLeft;
  private boolean cyclic;
  private @Nullable List<Runnable> finishers;
  private final int deepestAllowed;
  private final boolean rehearsed;
  private boolean rehearsal;
  private @Nullable Fault rehearsalFault;

  ValueInput(ValueKryo kryo, byte[] bytes, int offset, int length, boolean rehearsed) {
    super(bytes, offset, length);
    this.rehearsed = rehearsed;
    deepestAllowed = depthOf(bytes, offset, length);
    position += deepestAllowed > Limits.CALLER_DEPTH ? DEEP_HEADER : 0;
    this.kryo = kryo;
    this.length = length;
    unclaimed = length;
    hashingLeft = HASHING_ALLOWANCE + HASHING_PER_BYTE * length;
  }

  /** How deeply a plain payload may nest objects. */
  public static int depthOf(byte[] bytes, int offset, int length) {
    if (length <= DEEP_HEADER || bytes[offset] != Tag.DEEP) {
      return Limits.CALLER_DEPTH;
    }
    int depth = ByteBuffer.wrap(bytes).getInt(offset + 1);
    if (depth <= Limits.CALLER_DEPTH || depth > Math.min(length, Limits.VALUE_DEPTH)) {
      throw Fault.corrupt("the payload claims an impossible depth");
    }
    return depth;
  }

  static ValueInput of(Input input) {
    if (input instanceof ValueInput in) {
      return in;
    }
    throw Fault.refused("a Kryo serializer must read nested objects from the Input it was given");
  }

  public ClassGuard guard() {
    return kryo.guard;
  }

  /** Kryo's collection serializers ask this from 5.7 on. */
  @Override
  public int clampSize(int size) {
    if (size > length) {
      throw Fault.corrupt("the payload claims more elements than it has bytes");
    }
    return Math.min(size, limit - position);
  }

  /** Kryo 5.6 allocates whatever length it is given, here and for a string. */
  @Override
  public byte[] readBytes(int count) {
    require(count);
    return super.readBytes(count);
  }

  @Override
  public @Nullable String readString() {
    int start = position;
    if (readVarIntFlag()) {
      require(Math.max(readVarIntFlag(true), 1) - 1);
      position = start;
    }
    return super.readString();
  }

  @Override
  protected int require(int required) {
    int remaining = limit - position;
    if (required < 0 || remaining < required) {
      throw Fault.corrupt("the payload ends early");
    }
    return remaining;
  }

  /** Ends the reading, once the root has been read. */
  Object complete(@Nullable Object root) {
    if (root == null || position != limit) {
      throw Fault.corrupt("the payload is not exactly one value");
    }
    if (finishers != null) {
      finishers.forEach(Runnable::run);
    }
    if (rehearsalFault != null) {
      throw rehearsalFault;
    }
    return root;
  }

  /**
   * Turns a first reading into a rehearsal, and says whether this is one. Its result is dropped, so
   * the caller may return a harmless double, and see what the value does with it.
   */
  public boolean rehearses() {
    rehearsal = !rehearsed;
    return rehearsal;
  }

  public void failRehearsal(Fault fault) {
    rehearsalFault = fault;
  }

  boolean wasRehearsal() {
    return rehearsal;
  }

  @Nullable Object numbered(int number) {
    return objects[number];
  }

  public void born(int number, Object instance) {
    objects[number] = instance;
  }

  /** Whether some object read so far refers to one that was not yet complete. */
  public boolean isCyclic() {
    return cyclic;
  }

  public void whenComplete(Runnable finisher) {
    if (finishers == null) {
      finishers = new ArrayList<>();
    }
    finishers.add(finisher);
  }

  /** Makes sure that a set or map which was built during a cycle finds its own keys. */
  public void checkWhenComplete(@Nullable Object built) {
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
  public int readCount() {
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
  public int readUnsigned() {
    return position < limit && buffer[position] >= 0 ? buffer[position++] : readVarInt(true);
  }

  public long readSigned() {
    return readVarLong(false);
  }

  public byte[] readBlock() {
    return readBytes(readCount());
  }

  /** Passes over the next block if it is exactly this one. */
  boolean skipBlock(byte[] expected) {
    int start = position;
    int end = readUnsigned() == expected.length ? position + expected.length : limit + 1;
    boolean same =
        end <= limit && Arrays.equals(expected, 0, expected.length, buffer, position, end);
    position = same ? end : start;
    return same;
  }

  public Class<?> readClassName(Class<?> holder) {
    return kryo.guard.load(readRequiredText(), holder);
  }

  public String readRequiredText() {
    return requireNonNull(readText(), "text is missing");
  }

  @SuppressWarnings("deprecation") // A zero high byte is exact for Latin-1, and fastest.
  public @Nullable String readText() {
    int header = readUnsigned();
    String text;
    if (header >= Tag.TEXT_LATIN) {
      int count = header - Tag.TEXT_LATIN;
      require(count);
      text = new String(buffer, 0, position, count);
      position += count;
    } else if (header == Tag.TEXT_WIDE) {
      text = requireNonNull(readString());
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
  public @Nullable Object readKey(DeclaredType declared) {
    long before = weight;
    Object key = readValue(declared);
    hashingLeft -= weight - before;
    if (hashingLeft < 0) {
      throw Fault.corrupt("its sets share so many nested collections that hashing would not end");
    }
    return key;
  }

  /** Reads an object with its tag. */
  public @Nullable Object readValue(DeclaredType declared) {
    return kryo.read(this, declared);
  }

  /** Reads what follows a tag, and gives the object its number. */
  @Nullable Object readContents(StoredSerializer serializer, DeclaredType declared)
      throws Throwable {
    if (!serializer.tracked) {
      return serializer.read(this, declared, Tag.UNNUMBERED);
    }
    if (++depth > deepestAllowed) {
      throw Fault.tooDeep(deepestAllowed);
    }
    int number = track();
    long before = weight;
    Object value = serializer.read(this, declared, number);
    weight = (serializer.hashesContents ? weight : before) + 1;
    objects[number] = value;
    weights[number] = (int) Math.min(weight - before, Integer.MAX_VALUE);
    depth--;
    return value;
  }

  @Nullable Object readReference() {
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
      objects = Arrays.copyOf(objects, objectCount * 4 + 8);
      weights = Arrays.copyOf(weights, objectCount * 4 + 8);
    }
    return objectCount++;
  }
}
