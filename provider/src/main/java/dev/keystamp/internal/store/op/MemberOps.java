package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Routine.Part;

/** Operations on a partition's members. */
public final class MemberOps {
  private static final Routine JOIN = Part.MEMBERS.routine("join");
  private static final Routine NUDGE = Part.MEMBERS.routine("nudge");

  private MemberOps() {}

  /** Becomes or stays a member in a {@link Role}, or with 0 leaves. WAS_MEMBER if it was one. */
  public record Join(Partition partition, long id, int role, long millis) implements Op {
    @Override
    public Routine routine() {
      return JOIN;
    }

    @Override
    public void operands(Operands out) {
      out.add(role).add(millis);
    }

    @Override
    public Content content() {
      return Content.ofId(id);
    }
  }

  /** Announces nothing, so that holders acknowledge again. */
  public record Nudge(Partition partition) implements Op {
    @Override
    public Routine routine() {
      return NUDGE;
    }
  }
}
