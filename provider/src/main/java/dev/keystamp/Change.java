package dev.keystamp;

/**
 * A change of the source that is under way. Until it is closed, its entries are empty in every JVM,
 * and no load of them is stored. See {@link KeystampCache#changing}.
 */
public interface Change extends AutoCloseable {
  /**
   * Ends the change, whether the source committed it or not. It never throws: what does not reach
   * Redis is made good when it is back. Later calls do nothing.
   */
  @Override
  void close();
}
