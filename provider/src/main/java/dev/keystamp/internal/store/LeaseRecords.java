package dev.keystamp.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.script.ToolScript;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.SingleCommand.ServerReply;
import dev.keystamp.internal.transport.Transport;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * The records of near leases. A lease's id ends in its hash slot, so anybody can find its record.
 */
public final class LeaseRecords {
  private static final ToolScript SCRIPT = new ToolScript("near-lease");
  private static final SecureRandom IDS = new SecureRandom();
  private static final int SLOT_MASK = 0x3FFF;
  private static final byte[] NOTHING = {};

  /**
   * A lease after a call.
   *
   * @param state a {@link dev.keystamp.internal.store.layout.Standing}
   * @param deadline by the server's clock
   * @param owner the name of its holder's JVM
   */
  public record LeaseRecord(int state, long deadline, long nanosLeft, String owner) {}

  private final Transport transport;
  private final String prefix;

  public LeaseRecords(Transport transport, String prefix) {
    this.transport = transport;
    this.prefix = prefix;
  }

  /** A random id, never 0, for a lease whose record is to lie in this slot. */
  public static long newId(int slot) {
    return (IDS.nextLong() & ~SLOT_MASK) | Long.MIN_VALUE | slot;
  }

  /** Equal for the partitions of one node. */
  public String nodeOf(Partition partition) {
    return transport.masterOf(partition.hashSlot());
  }

  /** The server that has a lease's record, as far as is known without asking. */
  public Server serverOf(long id) {
    return Server.of(transport, slotOf(id));
  }

  /** Whether that server has answered again after a silence, since this moment. */
  public boolean wasSilentSince(long id, long moment) {
    return transport.contactWith(slotOf(id)).silenceEndedAfter(moment);
  }

  public LeaseRecord open(long id, String owner) {
    return run(call(id, "open", Bytes.of(owner)));
  }

  /** Extends an open lease, unless its record shows less than the deadline that it had before. */
  public LeaseRecord renew(long id, long lastDeadline) {
    return run(call(id, "renew", Bytes.of(Long.toString(lastDeadline))));
  }

  /** Ends a lease at once, and leaves a record that says so or none. */
  public void release(long id, boolean delete) {
    run(call(id, delete ? "delete" : "release", NOTHING));
  }

  /** Marks the leases that have lapsed and, if asked to, drops the rest. Failures are empty. */
  public List<Optional<LeaseRecord>> inspect(List<Long> ids, boolean drop) {
    if (ids.isEmpty()) {
      return List.of();
    }
    List<Call<Command, ServerReply>> calls = new ArrayList<>();
    ids.forEach(id -> calls.add(call(id, drop ? "drop" : "inspect", NOTHING)));
    transport.run(calls);
    return calls.stream()
        .map(call -> Optional.ofNullable(call.failure() == null ? parse(call) : null))
        .toList();
  }

  private static int slotOf(long id) {
    return (int) (id & SLOT_MASK);
  }

  private Call<Command, ServerReply> call(long id, String action, byte[] argument) {
    byte[] key = Layout.sharedKey(prefix, slotOf(id), "near:" + Long.toHexString(id));
    return SCRIPT.prepare(List.of(key), List.of(Bytes.of(action), argument));
  }

  private LeaseRecord run(Call<Command, ServerReply> call) {
    transport.run(List.of(call));
    return parse(call);
  }

  private static LeaseRecord parse(Call<Command, ServerReply> call) {
    List<?> reply = call.result().values();
    return new LeaseRecord(
        ((Long) reply.get(0)).intValue(),
        (Long) reply.get(1),
        TimeUnit.MICROSECONDS.toNanos((Long) reply.get(2)),
        new String((byte[]) reply.get(3), UTF_8).replaceAll("\\p{Cc}", "?"));
  }
}
