package dev.keystamp.internal.transport;

/** Receives a channel's messages in order, on the connection's thread, which it must not block. */
public interface Subscriber {

  /** Takes one message. */
  void onMessage(byte[] message);

  /** The subscription was broken or moved, so messages may be lost until it is active again. */
  default void onLost() {}
}
