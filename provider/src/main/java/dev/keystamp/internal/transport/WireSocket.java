package dev.keystamp.internal.transport;

import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketImpl;
import org.jspecify.annotations.Nullable;

/**
 * Presents a wire as the connected socket over which the JDK layers TLS. The wire stays its own.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // These overrides touch no state.
final class WireSocket extends Socket {
  private final Wire wire;

  WireSocket(Wire wire) throws SocketException {
    super((SocketImpl) null);
    this.wire = wire;
  }

  @Override
  public InputStream getInputStream() {
    return wire.input;
  }

  @Override
  public OutputStream getOutputStream() {
    return wire.output;
  }

  @Override
  public boolean isConnected() {
    return true;
  }

  @Override
  public @Nullable InetAddress getInetAddress() {
    return null;
  }

  @Override
  public int getPort() {
    return 0;
  }

  @Override
  public int getSoTimeout() {
    return 0;
  }

  @Override
  public void setSoTimeout(int timeout) {}

  @Override
  public int getSoLinger() {
    return -1;
  }

  @Override
  public void shutdownInput() {}

  @Override
  public void shutdownOutput() {}

  @Override
  public void close() {}
}
