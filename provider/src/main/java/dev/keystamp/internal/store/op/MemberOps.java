package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Routine.Part;
import java.nio.ByteBuffer;

/** Operations on a partition's members. */
public final class MemberOps {
  private static final Routine JOIN = Part.MEMBERS.routine("join");
  private static final Routine JOIN_LEASED = Part.MEMBERS.routine("join_leased");
  private static final Routine ENSURE = Part.MEMBERS.routine("ensure");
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

  /**
   * The same for a near cache that writers wait for, under a lease. It replaces only the members
   * with this lease or the former one, so a request that lands late cannot displace a newer member.
   */
  public record JoinLeased(Partition partition, long id, long lease, long formerLease, long millis)
      implements Op {
    @Override
    public Routine routine() {
      return JOIN_LEASED;
    }

    @Override
    public void operands(Operands out) {
      out.add(millis);
    }

    @Override
    public Content content() {
      return Content.ofName(
          ByteBuffer.allocate(3 * Long.BYTES)
              .putLong(id)
              .putLong(lease)
              .putLong(formerLease)
              .array());
    }
  }

  /** Makes the control record if there is none. */
  public record Ensure(Partition partition) implements Op {
    @Override
    public Routine routine() {
      return ENSURE;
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
