package dev.keystamp.internal.transport.topology;

/** Finds the masters of one kind of deployment. Only the monitor's thread calls it. */
interface Discovery {

  /**
   * Looks once, and enters what it finds in the slot table.
   *
   * @param nanos how long a server may take to answer
   * @throws RedisAccessException if no master is known or the known one cannot be trusted
   */
  void survey(long nanos);

  /** The pause between surveys while all is well. */
  long intervalMillis();

  /** Whether there is nothing left to watch. */
  default boolean finished() {
    return false;
  }
}
