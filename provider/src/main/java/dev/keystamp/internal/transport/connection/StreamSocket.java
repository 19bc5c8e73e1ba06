package dev.keystamp.internal.transport.connection;

import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketImpl;
import org.jspecify.annotations.Nullable;

/**
 * Presents two streams as the connected socket that Jedis and the JDK's TLS ask for. It is always
 * open: the channel beneath it is closed by its owner.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // These overrides touch no state.
final class StreamSocket extends Socket {
  private final InputStream input;
  private final OutputStream output;

  StreamSocket(InputStream input, OutputStream output) throws SocketException {
    super((SocketImpl) null);
    this.input = input;
    this.output = output;
  }

  @Override
  public InputStream getInputStream() {
    return input;
  }

  @Override
  public OutputStream getOutputStream() {
    return output;
  }

  @Override
  public boolean isConnected() {
    return true;
  }

  @Override
  public boolean isBound() {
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
