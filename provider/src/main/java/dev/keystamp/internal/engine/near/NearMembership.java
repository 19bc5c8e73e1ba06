package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.engine.member.Membership;
import dev.keystamp.internal.store.Channels;
import dev.keystamp.internal.store.Channels.Announcement;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.Role;
import dev.keystamp.internal.store.op.MemberOps.Join;
import dev.keystamp.internal.store.op.MemberOps.JoinLeased;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.transport.Subscription;
import org.jspecify.annotations.Nullable;

/** A holder's membership in one partition. It takes the announcements and acknowledges them. */
final class NearMembership extends Membership {
  /** By then Redis has forgotten a member, also by a slower clock and after a late request. */
  private static final long FORGOTTEN_NANOS = Format.NEAR_MEMBERSHIP_MILLIS * 1_100_000L;

  /**
   * What the memberships of one cache share.
   *
   * @param awaited whether writers wait for it, which they do unless its consistency is eventual
   */
  record NearMember(
      long id,
      boolean awaited,
      InvalidationClock copies,
      Channels channels,
      NearLeases leases,
      MonotonicClock clock) {}

  private final NearMember holder;
  private final MembershipTerm term;
  private volatile LeaseKeeper keeper;

  /** The lease that the member in Redis names, as far as this membership knows. */
  private volatile long joinedUnder = NodeLease.NONE;

  private volatile long askedAt;

  /** A read came in the second half of the membership. */
  volatile boolean renewalWanted;

  NearMembership(Partition partition, NearMember holder) {
    super(partition);
    this.holder = holder;
    this.term = new MembershipTerm(holder.copies::advance);
    this.keeper = holder.leases.keeperOf(partition);
    this.askedAt = holder.clock.nanos();
  }

  boolean serves(long ticket, long now) {
    return term.serves(ticket, now, keeper.lease);
  }

  boolean keeps(long ticket, long now) {
    return term.keeps(ticket, now, keeper.lease);
  }

  /** Whether what is read now can be kept. */
  boolean inForce(long now) {
    return keeps(Long.MAX_VALUE, now);
  }

  boolean renewalDue(long now) {
    return term.renewalDue(now);
  }

  /** Until then it acknowledges, so that it delays no writer. */
  boolean forgottenByRedis(long now) {
    return now - askedAt > FORGOTTEN_NANOS;
  }

  @Override
  protected Subscription subscribe() {
    return holder.channels.announcements(partition(), this::receive, this::lostSubscription);
  }

  private void lostSubscription() {
    endTerm();
    keeper.endLease();
  }

  void endTerm() {
    term.end();
    holder.copies.dropAll(partition());
  }

  @Override
  protected @Nullable Application apply() {
    renewalWanted = false;
    LeaseKeeper here = holder.leases.keeperOf(partition());
    if (!here.equals(keeper)) {
      keeper.remove(this);
      keeper = here;
    }
    long lease = connected() ? here.add(this) : NodeLease.NONE;
    if (lease == NodeLease.NONE) {
      return null;
    }
    askedAt = holder.clock.nanos();
    MembershipTerm.JoinAttempt attempt = term.begin(lease, askedAt);
    // The attempt comes first: a subscription that is lost after this check voids it.
    return connected()
        ? new Application(
            join(lease, Format.NEAR_MEMBERSHIP_MILLIS), reply -> joined(attempt, reply))
        : null;
  }

  private void joined(MembershipTerm.JoinAttempt attempt, Reply reply) {
    joinedUnder = attempt.lease();
    boolean wasMember = reply.status() == Reply.Status.WAS_MEMBER;
    term.joined(attempt, wasMember, reply.receipt().sequence(), holder.clock.nanos());
  }

  @Override
  protected Op resign() {
    endTerm();
    keeper.remove(this);
    return join(keeper.lease.id(), 0);
  }

  private Op join(long lease, long millis) {
    return holder.awaited
        ? new JoinLeased(partition(), holder.id, lease, joinedUnder, millis)
        : new Join(partition(), holder.id, Role.NEAR_EVENTUAL, millis);
  }

  private void receive(Announcement message) {
    if (message.membersLost() || !term.follows(message.previous(), message.sequence())) {
      endTerm();
    }
    if (message.writer() == holder.id) {
      // This cache's own writes drop their copies before they return.
      return;
    }
    message.names().forEach(holder.copies::drop);
    if (message.all()) {
      holder.copies.dropAll(partition());
    }
    Subscription through = subscription();
    if (holder.awaited && through != null) {
      holder.channels.acknowledge(through, partition(), message);
    }
  }
}
