package dev.keystamp.internal.store;

import dev.keystamp.internal.codec.Envelope.Body;
import dev.keystamp.internal.store.Wire.Life;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One operation for a script that writes. It is filled in by one thread, then only read. */
public final class Op {

  /** What to do. The order groups the kinds for the script's dispatch. */
  public enum Kind {
    /** Stores the body, or removes the entry if there is none. Voids any lease. */
    WRITE,
    /** Writes unless the key is locked. So do the next three. */
    WRITE_UNLOCKED,
    /** Writes if there is no entry, or only the one whose version is the stamp. */
    WRITE_IF_ABSENT,
    WRITE_IF_PRESENT,
    WRITE_IF_VERSION,
    /** Writes if the source's version is above the stored one. A removal leaves that version. */
    WRITE_IF_NEWER,
    /** Removes the entry if it has the index key. */
    REMOVE_IF_LISTED,
    /** Writes if the stamp is still the key's token. The second stamp is the lease's deadline. */
    WRITE_LOCKED,
    /** Gives up the hold whose token is the stamp, and stores the body if it was the only one. */
    END_HOLD,
    /** Stores a load's result if the stamp is still the key's token. */
    FILL,
    /** Stores a load's result if the key is unchanged since the stamp and has no live entry. */
    FILL_SINCE,
    LOCK,
    /** Takes a load's lease unless there is an entry, other than one whose version is the stamp. */
    LOAD,
    /** The same, for a lease that nobody waits for. */
    TICKET,
    /** Removes the entry and keeps the key empty. */
    HOLD,
    RENEW,
    /** Gives up a lease, and sets the entry's life unless that is to be kept. */
    RELEASE,
    /** Sets the life of the entry whose version is the stamp. */
    TOUCH,
    /** Takes the key out of an index key that it no longer has. */
    PRUNE,
    /** Arranges for an existing entry's expiry to be reported. */
    WATCH,
    /** Asks the journal for the latest time at which the key can have changed; BUSY if held. */
    LAST_CHANGE,
    /** Deletes a record of an ended epoch; answers PRESENT for an entry of the stamp's epoch. */
    SWEEP,

    /** Only reads the clock and the epoch. This and all later kinds apply to a whole partition. */
    PING,
    /** Becomes or stays a member, or leaves if the life is 0; answers PRESENT if it was one. */
    JOIN,
    /** Starts an epoch. Its stamp is the one that ended, or 0 if that had no entries. */
    CLEAR,
    /** The same, but refused while another JVM listens. */
    CLEAR_UNHEARD,
    /** Clears, and refuses loads until the hold is given up with a life of 0. */
    HOLD_ALL,
    /** Voids the loads in flight. If some entries lack the index, clears and answers REFUSED. */
    FENCE,
    /** Drops what near caches hold under an index key, and the owner of a unique one. */
    DISOWN,
    JOURNAL,
    /** Announces nothing, so that holders acknowledge again. */
    NUDGE,
    /** Reports expired entries; answers PRESENT if there may be more. */
    REAP,
    /** Notes that a sweep, begun in the stamp's epoch, has finished. */
    SWEPT,
    /** Deletes the control record if nothing depends on it. */
    DROP
  }

  static final int FIELD_BYTES = 43;

  private final Kind kind;
  private final Partition partition;
  private final @Nullable Slot slot;
  private int options;
  private int flags;
  private long ttl = Life.KEEP;
  private long updateTtl = Life.KEEP;
  private long stamp;
  private long secondStamp;
  private long source;
  private byte[] body = Body.NONE.bytes();
  private List<byte[]> indexKeys = List.of();

  /** An operation on one key. */
  public Op(Kind kind, Slot slot) {
    this.kind = kind;
    this.partition = slot.partition();
    this.slot = slot;
  }

  /** An operation on a partition. */
  public Op(Kind kind, Partition partition) {
    this.kind = kind;
    this.partition = partition;
    this.slot = null;
  }

  /** What to store, and the index keys in it. */
  public Op body(Body stored, List<byte[]> itsIndexKeys) {
    flags = stored.flags();
    body = stored.bytes();
    indexKeys = itsIndexKeys;
    return this;
  }

  /** The index key that the operation is about. */
  public Op indexKey(byte[] key) {
    body = key;
    indexKeys = List.of(key);
    return this;
  }

  /** The index that a fence is for. */
  public Op index(IndexName index) {
    body = index.listed();
    return this;
  }

  /** The life of an entry, lease or membership. */
  public Op ttl(long millis) {
    return ttl(millis, millis);
  }

  /** The lives of a new entry and of one that replaces another. */
  public Op ttl(long created, long updated) {
    ttl = created;
    updateTtl = updated;
    return this;
  }

  /** A version, token, time or epoch, as the kind says. */
  public Op stamp(long value) {
    stamp = value;
    return this;
  }

  /** A deadline or version, as the kind says. */
  public Op secondStamp(long value) {
    secondStamp = value;
    return this;
  }

  /** The source's own version of the row. */
  public Op source(long version) {
    source = version;
    return this;
  }

  /** Who joins, and in which {@link Wire.Role}. */
  public Op member(long id, int role) {
    source = id;
    flags = role;
    return this;
  }

  /** The id that was given to {@link #member}. */
  public long memberId() {
    return source;
  }

  /** Adds {@link Wire.Option} bits. */
  public Op with(int option) {
    options |= option;
    return this;
  }

  /** The same operation in another partition. */
  public Op movedTo(Partition other) {
    Op moved = slot == null ? new Op(kind, other) : new Op(kind, other.entry(slot.name()));
    moved.options = options;
    moved.flags = flags;
    moved.body = body;
    moved.indexKeys = indexKeys;
    return moved.ttl(ttl, updateTtl).stamp(stamp).secondStamp(secondStamp).source(source);
  }

  /** Whether it may replace, remove or shorten what near caches hold. */
  public boolean invalidates() {
    return switch (kind) {
      case LOCK, LOAD, TICKET, RENEW, PRUNE, WATCH, LAST_CHANGE, SWEEP -> false;
      case PING, JOIN, JOURNAL, NUDGE, REAP, SWEPT, DROP -> false;
      case RELEASE -> ttl != Life.KEEP;
      default -> true;
    };
  }

  public long stamp() {
    return stamp;
  }

  public Kind kind() {
    return kind;
  }

  public Partition partition() {
    return partition;
  }

  /** The key, or null for an operation on a partition. */
  public @Nullable Slot slot() {
    return slot;
  }

  /** The index keys that it writes or is about. */
  public List<byte[]> indexKeys() {
    return indexKeys;
  }

  byte[] bodyBytes() {
    return body;
  }

  @SuppressWarnings("EnumOrdinal") // The scripts get the same numbers when they are loaded.
  void writeFields(ByteBuffer out) {
    out.put((byte) kind.ordinal())
        .put((byte) options)
        .put((byte) flags)
        .putLong(ttl)
        .putLong(updateTtl)
        .putLong(stamp)
        .putLong(secondStamp)
        .putLong(source);
  }

  boolean sharesFields(Op other) {
    return kind == other.kind
        && options == other.options
        && flags == other.flags
        && ttl == other.ttl
        && updateTtl == other.updateTtl
        && stamp == other.stamp
        && secondStamp == other.secondStamp
        && source == other.source;
  }
}
