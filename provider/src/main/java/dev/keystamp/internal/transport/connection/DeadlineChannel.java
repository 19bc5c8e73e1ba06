package dev.keystamp.internal.transport.connection;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.keystamp.internal.concurrent.MonotonicClock;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A TCP connection as two streams with deadlines. One thread may read while another writes, and any
 * may close it.
 *
 * <p>It is a non-blocking channel where Jedis's socket factory makes a blocking socket, because a
 * blocking socket has no deadline for writes, cannot tell that its peer has left without waiting,
 * and is closed when a virtual thread that uses it is interrupted.
 *
 * <p>A write never throws; the next read reports its failure. A server that turns a client or a
 * command away says why and hangs up without reading on, and that reason must still be read.
 * Besides, Jedis answers a failed write by reading, which would disturb the thread that reads.
 */
final class DeadlineChannel implements Closeable {
  private static final int READ_BYTES = 32 * 1024;
  private static final int WRITE_BYTES = 64 * 1024;
  private static final long STALL_MILLIS = 5;

  private final MonotonicClock clock;
  private final SocketChannel channel;
  private final Selector readable;
  private final Consumer<DeadlineChannel> onClose;
  private final ByteBuffer received = ByteBuffer.allocate(READ_BYTES).limit(0);
  private volatile @Nullable Selector writable;
  private boolean drained = true;
  private long readDeadline;
  private long writeDeadline;
  private volatile @Nullable IOException writeFailure;
  private @Nullable Runnable onStall;

  final InputStream input = new Input();
  final OutputStream output = new Output();

  DeadlineChannel(MonotonicClock clock, Consumer<DeadlineChannel> onClose) throws IOException {
    this.clock = clock;
    this.onClose = onClose;
    channel = SocketChannel.open();
    try {
      readable = Selector.open();
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  void connect(InetSocketAddress address, long deadline) throws IOException {
    channel.configureBlocking(false);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    try {
      SelectionKey key = channel.register(readable, SelectionKey.OP_CONNECT);
      channel.connect(address);
      while (!channel.finishConnect()) {
        await(readable, deadline);
      }
      key.interestOps(SelectionKey.OP_READ);
    } catch (ClosedSelectorException | CancelledKeyException e) {
      throw new IOException("Connection closed", e);
    }
  }

  void readBy(long deadline) {
    readDeadline = deadline;
  }

  void writeBy(long deadline) {
    writeDeadline = deadline;
  }

  /** Sets what the thread does, once, before it waits for more than a few milliseconds. */
  void onStall(@Nullable Runnable action) {
    onStall = action;
  }

  /** Tells, without waiting, whether the peer has neither left nor sent anything. */
  boolean quiet() {
    try {
      return !received.hasRemaining() && fill() == 0;
    } catch (IOException e) {
      return false;
    }
  }

  boolean closed() {
    return !channel.isOpen();
  }

  @Override
  public void close() {
    try (channel;
        readable) {
      Selector opened = writable;
      if (opened != null) {
        opened.close();
      }
      // A reset discards what is still unsent, so a write that timed out cannot arrive later.
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    } catch (IOException e) {
      // It was closed already.
    }
    onClose.accept(this);
  }

  private int fill() throws IOException {
    received.clear();
    try {
      int count = channel.read(received);
      drained = count < READ_BYTES;
      return count;
    } finally {
      received.flip();
    }
  }

  private void awaitWritable() throws IOException {
    Selector selector = writable;
    if (selector == null) {
      selector = Selector.open();
      writable = selector;
      try {
        channel.register(selector, SelectionKey.OP_WRITE);
      } catch (ClosedChannelException | ClosedSelectorException e) {
        selector.close();
        throw new IOException("Connection closed", e);
      }
    }
    await(selector, writeDeadline);
  }

  private void await(Selector selector, long deadline) throws IOException {
    Runnable action = onStall;
    if (action != null) {
      if (select(selector, STALL_MILLIS)) {
        return;
      }
      onStall = null;
      action.run();
    }
    long left = deadline - clock.nanos();
    while (!select(selector, Math.max(1, NANOSECONDS.toMillis(left))) && left > 0) {
      left = deadline - clock.nanos();
    }
    if (left <= 0) {
      throw new SocketTimeoutException("no answer in time");
    }
  }

  private static boolean select(Selector selector, long millis) throws IOException {
    boolean interrupted = Thread.interrupted();
    try {
      return selector.select(key -> {}, millis) > 0;
    } catch (ClosedSelectorException | CancelledKeyException e) {
      throw new IOException("Connection closed", e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private final class Input extends InputStream {
    @Override
    public int read() throws IOException {
      return refill() ? Byte.toUnsignedInt(received.get()) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      if (!refill()) {
        return -1;
      }
      int count = Math.min(length, received.remaining());
      received.get(target, offset, count);
      return count;
    }

    private boolean refill() throws IOException {
      while (!received.hasRemaining()) {
        IOException failure = writeFailure;
        if (failure instanceof SocketTimeoutException) {
          throw failure;
        }
        if (drained) {
          await(readable, readDeadline);
        }
        if (fill() < 0) {
          return false;
        }
      }
      return true;
    }
  }

  private final class Output extends OutputStream {
    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] source, int offset, int length) {
      int end = offset + length;
      try {
        // The JDK copies all that it is given for each attempt, so it is given slices.
        for (int at = offset; at < end && writeFailure == null; ) {
          int count = channel.write(ByteBuffer.wrap(source, at, Math.min(end - at, WRITE_BYTES)));
          if (count == 0) {
            awaitWritable();
          }
          at += count;
        }
      } catch (SocketTimeoutException e) {
        writeFailure = e;
        DeadlineChannel.this.close();
      } catch (IOException e) {
        writeFailure = e;
      }
    }
  }
}
