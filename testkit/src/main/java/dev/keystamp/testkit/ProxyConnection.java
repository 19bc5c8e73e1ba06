package dev.keystamp.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.testkit.NetworkState.Fault;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * One client's connection through a {@link FaultProxy}. Each direction has a thread that reads and
 * another that delivers, so that a delay adds latency while any number of commands are in flight.
 */
final class ProxyConnection {
  private static final int CHUNK_BYTES = 64 * 1024;
  private static final int MAX_CHUNKS_IN_FLIGHT = 4096;

  private static final byte[] HELLO = "*2\r\n$5\r\nHELLO".getBytes(UTF_8);

  private final Socket client;
  private final Socket server = new Socket();
  private final NetworkState network;
  private final Consumer<ProxyConnection> onClose;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private volatile boolean damaged;

  /** Whether the latest request asks the server who it is. Such polls are nobody's round trips. */
  private volatile boolean polling;

  ProxyConnection(Socket client, NetworkState network, Consumer<ProxyConnection> onClose) {
    this.client = client;
    this.network = network;
    this.onClose = onClose;
  }

  void open(int serverPort) {
    try {
      server.connect(Loopback.address(serverPort));
      server.setTcpNoDelay(true);
      client.setTcpNoDelay(true);
    } catch (IOException serverIsDown) {
      close();
      return;
    }
    new Direction(client, server, Set.of(Fault.CUT, Fault.BLACK_HOLE)).start();
    new Direction(server, client, Set.of(Fault.CUT, Fault.BLACK_HOLE, Fault.DROP_REPLIES)).start();
    if (client.isClosed()) {
      close(); // Ends the threads that an earlier close did not see.
    }
  }

  void closeIfDamaged() {
    if (damaged) {
      close();
    }
  }

  void close() {
    closeQuietly(client);
    closeQuietly(server);
    threads.forEach(Thread::interrupt);
    onClose.accept(this);
  }

  static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException ignored) {
      // The socket is unusable either way, which is all that the caller wants.
    }
  }

  /** Bytes in flight. An empty chunk is the end of the stream. */
  private final class Chunk {
    private final byte[] bytes;
    private final long place;
    private final long dueNanos = System.nanoTime() + network.delay().toNanos();

    Chunk(byte[] bytes, boolean reply) {
      this.bytes = bytes;
      if (!reply) {
        int length = Math.min(bytes.length, HELLO.length);
        polling = Arrays.equals(bytes, 0, length, HELLO, 0, HELLO.length);
      }
      this.place = polling ? 0 : network.gate().arrive(reply);
    }

    boolean isEnd() {
      return bytes.length == 0;
    }

    void awaitDue() throws InterruptedException {
      network.gate().await(place);
      while (dueNanos - System.nanoTime() > 0) {
        LockSupport.parkNanos(dueNanos - System.nanoTime());
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
      }
    }
  }

  private final class Direction {
    private final Socket from;
    private final Socket to;
    private final Set<Fault> lossyFaults;
    private final BlockingQueue<Chunk> inFlight = new LinkedBlockingQueue<>(MAX_CHUNKS_IN_FLIGHT);

    Direction(Socket from, Socket to, Set<Fault> lossyFaults) {
      this.from = from;
      this.to = to;
      this.lossyFaults = lossyFaults;
    }

    void start() {
      threads.add(Daemons.start("proxy-read", this::readAll));
      threads.add(Daemons.start("proxy-deliver", this::deliverAll));
    }

    private void readAll() {
      byte[] buffer = new byte[CHUNK_BYTES];
      try {
        Chunk chunk;
        do {
          chunk = new Chunk(Arrays.copyOf(buffer, read(buffer)), from == server);
          inFlight.put(chunk);
        } while (!chunk.isEnd());
      } catch (InterruptedException closed) {
        close();
      }
    }

    /** Returns 0 at the end. A reset is an end too, and must not overtake the bytes before it. */
    private int read(byte[] buffer) {
      try {
        return Math.max(0, from.getInputStream().read(buffer));
      } catch (IOException reset) {
        return 0;
      }
    }

    private void deliverAll() {
      boolean lostBytes = false;
      try {
        while (true) {
          Chunk chunk = inFlight.take();
          chunk.awaitDue();
          if (lossyFaults.contains(network.awaitFlow()) || lostBytes) {
            lostBytes = true;
            damaged = true;
            if (network.fault() == Fault.NONE) {
              break; // Healed meanwhile, perhaps too early to see the damage.
            }
          } else if (chunk.isEnd()) {
            break;
          } else {
            to.getOutputStream().write(chunk.bytes);
          }
        }
      } catch (IOException | InterruptedException ignored) {
        // One of the ends has gone, and the other follows below.
      }
      close();
    }
  }
}
