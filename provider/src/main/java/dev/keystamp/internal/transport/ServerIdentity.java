package dev.keystamp.internal.transport;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a server said about itself. The ids are null where it denies {@code INFO} or leaves them
 * out. Its node then keeps one instance until a connection is opened, which may lead to a new
 * process.
 *
 * @param cluster whether it runs in cluster mode
 * @param master whether it calls itself a master
 * @param runId new at each start of the process
 * @param replicationId new at each start and promotion, and when the first replica attaches
 * @param previousReplicationId the history that it followed until it was promoted, if there is one
 * @param readAt the scheduler's clock just before the question was sent
 */
public record ServerIdentity(
    boolean cluster,
    boolean master,
    @Nullable String runId,
    @Nullable String replicationId,
    @Nullable String previousReplicationId,
    long readAt) {

  /** Whether the server told its history. */
  public boolean historyKnown() {
    return replicationId != null;
  }

  /** Whether both name the same process, in the same role and mode, with the same history. */
  public boolean sameHistory(ServerIdentity other) {
    return sameProcessAndRole(other) && Objects.equals(replicationId, other.replicationId);
  }

  /**
   * Whether this is the earlier server, and it has not been a replica since. Its history may have a
   * new name all the same, as after its first replica has attached.
   */
  public boolean continues(ServerIdentity earlier) {
    return sameHistory(earlier) || (sameProcessAndRole(earlier) && previousReplicationId == null);
  }

  private boolean sameProcessAndRole(ServerIdentity other) {
    return master == other.master && cluster == other.cluster && Objects.equals(runId, other.runId);
  }
}
