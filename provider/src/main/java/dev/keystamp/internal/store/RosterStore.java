package dev.keystamp.internal.store;

import dev.keystamp.RedisRefusedException;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.script.ToolScript;
import dev.keystamp.internal.transport.Transport;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * The roster of the managers that use a prefix, as Redis has it. Times are microseconds of the
 * clock of the server that holds it. Each method throws if Redis fails.
 */
public final class RosterStore {
  private static final ToolScript SCRIPT = new ToolScript("roster");
  private static final int STATE_BYTES = 3 * Long.BYTES;

  /** Long enough that no outage makes a member be forgotten before it could be missed. */
  public static final Duration LONG_GONE = Duration.ofDays(1);

  /** A manager, and the time up to which it has tried to pay all that it owed. */
  public record Member(long id, long checkedIn) {}

  /**
   * What all members watch.
   *
   * @param called the time of the latest roll call, or 0
   * @param open whether somebody has still to answer one
   * @param lost when invalidations were last found to have died with a member, or 0
   */
  public record RosterState(long called, boolean open, long lost) {}

  /**
   * What a change left behind.
   *
   * @param othersCheckedIn the time up to which all other members have checked in
   */
  public record Roll(long now, RosterState state, long othersCheckedIn) {}

  private final Transport transport;
  private final Servers servers;
  private final byte[] members;
  private final byte[] state;
  private final int slot;

  public RosterStore(Transport transport, String prefix) {
    this.transport = transport;
    this.servers = new Servers(transport);
    this.members = Bytes.of(Layout.rootOf(prefix) + "{#roster}");
    this.state = Bytes.join(members, Bytes.of("state"));
    this.slot = Transport.slotOf(members);
  }

  /** Lists the members. One that has died stays for up to a minute, or while no other is left. */
  public List<Member> members() {
    List<?> listed =
        (List<?>) servers.ask(slot, "ZRANGE", members, 0, -1, "WITHSCORES").orElseThrow();
    List<Member> all = new ArrayList<>();
    for (int i = 0; i < listed.size(); i += 2) {
      if (listed.get(i) instanceof byte[] id && id.length == Long.BYTES) {
        long checkedIn = (long) Double.parseDouble(Servers.text(listed.get(i + 1)));
        all.add(new Member(ByteBuffer.wrap(id).getLong(), checkedIn));
      }
    }
    return all;
  }

  /** Reads the state with one plain command. There is none before the first member, or if lost. */
  public Optional<RosterState> state() {
    try {
      return servers
          .ask(slot, "GET", state)
          .map(stored -> ByteBuffer.wrap((byte[]) stored))
          .filter(in -> in.remaining() == STATE_BYTES)
          .map(in -> new RosterState(in.getLong(), in.getLong() != 0, in.getLong()));
    } catch (RedisRefusedException ofAnotherType) {
      return Optional.empty();
    }
  }

  /** The clock of the roster's server. */
  public long time() {
    return servers.time(slot);
  }

  /**
   * Joins, or stays a member.
   *
   * @param upTo a time that the caller had seen before it last tried to pay, or 0 if it is new
   * @param forgetAfter how long another member may be silent while no roll call is open
   */
  public Roll checkIn(long id, long upTo, Duration forgetAfter) {
    return run("check-in", id, upTo, forgetAfter);
  }

  /** Asks every member to check in. */
  public Roll callRoll(long id) {
    return run("call", id, 0, LONG_GONE);
  }

  /** Reports that invalidations have been given up. */
  public Roll confess(long id) {
    return run("confess", id, 0, LONG_GONE);
  }

  public void leave(long id) {
    run("leave", id, 0, LONG_GONE);
  }

  private Roll run(String action, long id, long upTo, Duration forgetAfter) {
    byte[] name = ByteBuffer.allocate(Long.BYTES).putLong(id).array();
    List<byte[]> arguments =
        Servers.encode(action, name, upTo, TimeUnit.MICROSECONDS.convert(forgetAfter));
    long[] reply =
        SCRIPT.call(transport, List.of(members, state), arguments).stream()
            .mapToLong(Long.class::cast)
            .toArray();
    return new Roll(
        reply[0],
        new RosterState(reply[1], reply[2] != 0, reply[3]),
        reply[4] == 0 ? Long.MAX_VALUE : reply[4]);
  }
}
