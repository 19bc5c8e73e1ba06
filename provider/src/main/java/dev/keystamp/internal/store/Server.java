package dev.keystamp.internal.store;

import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.Transport;
import org.jspecify.annotations.Nullable;

/** The process that serves a slot, as far as this JVM can tell. */
public record Server(String address, @Nullable ServerIdentity identity) {

  static Server of(Transport transport, int slot) {
    return new Server(transport.masterOf(slot), transport.contactWith(slot).identity());
  }

  /** False after a failover, a move of the slot, or a restart that the server has revealed. */
  public boolean continues(Server earlier) {
    return address.equals(earlier.address)
        && (identity == null || earlier.identity == null || identity.continues(earlier.identity));
  }

  /** Also false where a server that denies {@code INFO} may have restarted. */
  @SuppressWarnings("ReferenceEquality") // Such a server has a new identity for each connection.
  boolean surelyContinues(Server earlier) {
    ServerIdentity before = earlier.identity;
    return continues(earlier) && (before == null || before.historyKnown() || before == identity);
  }
}
