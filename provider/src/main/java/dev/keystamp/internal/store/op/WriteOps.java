package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Owed.Reach;
import dev.keystamp.internal.store.op.Routine.Part;
import java.util.List;

/** Writes that Redis decides alone. On a held key each is REFUSED and stores nothing. */
public final class WriteOps {
  private static final Routine WRITE = Part.WRITES.routine("write");
  private static final Routine WRITE_IF = Part.WRITES.routine("write_if");
  private static final Routine WRITE_IF_NEWER = Part.WRITES.routine("write_if_newer");

  private WriteOps() {}

  /** What a {@link WriteIf} asks of the entry. */
  public enum Condition {
    /** Nothing, beyond there being no lock. */
    UNLOCKED,
    /** There is none, or only the one with the given version. */
    ABSENT,
    PRESENT,
    /** It has the given version. */
    VERSION;

    /** The number by which the scripts know it; never 0. */
    @SuppressWarnings("EnumOrdinal") // The scripts get these numbers by name.
    public int code() {
      return ordinal() + 1;
    }
  }

  /** Stores the content whatever is there, and voids any lease. */
  public record Write(RedisKey key, Content content, boolean showsRecord) implements Op.Changing {
    @Override
    public Routine routine() {
      return WRITE;
    }

    /** Removes the entry. */
    public static Write removal(RedisKey key) {
      return new Write(key, Content.NONE, false);
    }
  }

  /** Writes if the condition holds, and is otherwise REFUSED. BUSY if the key is locked. */
  public record WriteIf(
      RedisKey key, Content content, Condition condition, long version, boolean showsRecord)
      implements Op.Changing {
    @Override
    public Routine routine() {
      return WRITE_IF;
    }

    @Override
    public void operands(Operands out) {
      out.add(condition.code()).add(version);
    }

    /** Removes the entry if it has this version. */
    public static WriteIf removalOf(RedisKey key, long version) {
      return new WriteIf(key, Content.NONE, Condition.VERSION, version, false);
    }

    /**
     * A caller who compares versions hears of the failure, and may keep its only copy here. So a
     * written entry stays.
     */
    @Override
    public List<Owed> ifFailed() {
      return switch (condition) {
        case UNLOCKED, PRESENT -> List.of(new Owed.Entry(key, Reach.LOADED_OR_OLDER));
        case VERSION -> List.of(new Owed.Entry(key, Reach.LOADED));
        case ABSENT -> List.of();
      };
    }
  }

  /** Writes if the source's version is above the stored one. A removal leaves that version. */
  public record WriteIfNewer(RedisKey key, Content content, long sourceVersion, boolean showsRecord)
      implements Op.Changing {
    @Override
    public Routine routine() {
      return WRITE_IF_NEWER;
    }

    @Override
    public void operands(Operands out) {
      out.add(sourceVersion >> 32).add(sourceVersion & 0xffffffffL);
    }

    @Override
    public List<Owed> ifFailed() {
      long older = Math.max(sourceVersion, Long.MIN_VALUE + 1) - 1;
      return List.of(new Owed.Entry(key, Reach.LOADED_OR_OLDER, older));
    }
  }
}
