package dev.keystamp.internal.store.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.store.layout.Envelope.Flag;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What Java reads of a partition's control record. Every read makes one, so it copies nothing. */
public final class Control {
  private static final int EPOCH_AT = 1;
  private static final int MARKS_AT = 9;
  private static final int FENCE_AT = 10;
  private static final int JOURNAL_UNTIL_AT = 34;
  private static final int RECORD_EPOCH_AT = 2;
  private static final int RECORD_VERSION_AT = 10;
  private static final int DEADLINE_AT = 9;
  private static final long YEAR_MICROS = TimeUnit.DAYS.toMicros(365);
  private static final Control NONE = new Control(new byte[Format.CONTROL]);

  private final ByteBuffer bytes;
  private final int membersAt;

  private Control(byte[] stored) {
    bytes = ByteBuffer.wrap(stored);
    membersAt = Math.min(stored.length, Format.CONTROL + bytes.getChar(Format.CONTROL - 2));
  }

  /** Reads a record. One that is missing, too short or of another format is all zeros. */
  public static Control parse(byte @Nullable [] stored) {
    return stored == null || stored.length < Format.CONTROL || stored[0] != Format.VERSION
        ? NONE
        : new Control(stored);
  }

  /** The current epoch, or 0 if there is no record. */
  public long epoch() {
    return bytes.getLong(EPOCH_AT);
  }

  /** Whether a value has been stored in this epoch. */
  public boolean used() {
    return (bytes.get(MARKS_AT) & Mark.USED) != 0;
  }

  /** Whether entries of earlier epochs, or below the floor, are still to be deleted. */
  public boolean littered() {
    return (bytes.get(MARKS_AT) & Mark.LITTERED) != 0;
  }

  /** Loads that began by this time are not stored. */
  public long fence() {
    return bytes.getLong(FENCE_AT);
  }

  /** Whether a framework has its journal kept for good, and not only while some loads run. */
  public boolean journalledForGood() {
    return bytes.getLong(JOURNAL_UNTIL_AT) - Math.max(epoch(), fence()) > YEAR_MICROS;
  }

  /** The indexes that every entry of this epoch was written with. */
  public List<IndexName> indexes() {
    String list = new String(bytes.array(), Format.CONTROL, membersAt - Format.CONTROL, UTF_8);
    return Arrays.stream(list.split(","))
        .filter(s -> s.length() > 2)
        .map(IndexName::parse)
        .toList();
  }

  /** The history of the server that the partition was last used on, or 0 if that is unknown. */
  public long history() {
    return has(Role.HISTORY, membersAt) ? bytes.getLong(membersAt + 1) : 0;
  }

  /** How many partitions the cache has, or 0 if the record does not say. */
  public int partitions() {
    return has(Role.HISTORY, membersAt) ? (int) numberAt(membersAt) : 0;
  }

  /** The time by which loaded entries of this epoch are dead, or 0. */
  public long floor() {
    int floorAt = membersAt + Format.MEMBER;
    return has(Role.FLOOR, floorAt) ? numberAt(floorAt) : 0;
  }

  /**
   * Whether a record is of this epoch and above the floor.
   *
   * @param record the whole of it, or at least its header
   */
  public boolean counts(byte[] record) {
    ByteBuffer header = ByteBuffer.wrap(record);
    if (epoch() == 0 || header.getLong(RECORD_EPOCH_AT) != epoch()) {
      return false;
    }
    int floorAt = membersAt + Format.MEMBER;
    if (!has(Role.FLOOR, floorAt)) {
      return true;
    }
    boolean loaded = (record[1] & (Flag.LOADED | Flag.ABSENT)) != 0;
    return header.getLong(RECORD_VERSION_AT)
        > (loaded ? numberAt(floorAt) : bytes.getLong(floorAt + 1));
  }

  private boolean has(int role, int at) {
    return at + Format.MEMBER <= bytes.limit() && (bytes.get(at) & 0xff) == role;
  }

  private long numberAt(int memberAt) {
    return bytes.getLong(memberAt + DEADLINE_AT) - Format.FOR_GOOD;
  }
}
