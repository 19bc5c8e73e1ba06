package dev.keystamp.internal.store.layout;

/**
 * Where a rented server differs from Redis in ways that Keystamp can adapt to.
 *
 * @param declaresSideKeys whether it judges keys by rules of its own. Such services route a script
 *     by its keys, and their documents ask that all be declared.
 * @param countsByPublishing whether scripts may not ask for a channel's subscribers, but {@code
 *     PUBLISH} has been seen to count them
 */
public record Dialect(Spelling spelling, boolean declaresSideKeys, boolean countsByPublishing) {
  /** Redis's own, which is also safe to assume until the server has been asked. */
  public static final Dialect PLAIN = new Dialect(Spelling.PLAIN, false, false);
}
