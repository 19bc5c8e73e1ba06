package dev.keystamp.cdc.internal.log;

import dev.keystamp.cdc.internal.db.Columns;
import dev.keystamp.cdc.internal.db.Entry;
import dev.keystamp.cdc.internal.db.Server;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.DebeziumEngine.RecordCommitter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of Debezium's engine, whose entries the leader's thread takes from a short queue. */
public final class LogReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogReader.class);
  private static final Duration PARTING = Duration.ofMillis(500);

  /** The engine has stopped by itself. */
  public static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Failure(@Nullable Throwable cause) {
      super("The connector stopped", cause);
    }
  }

  private final Columns columns;
  private final Records records;
  private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
  private final Thread runner;
  private final BlockingQueue<List<Entry>> batches = new ArrayBlockingQueue<>(4);
  private final AtomicReference<Entry.@Nullable Heartbeat> toConfirm = new AtomicReference<>();
  private Entry.@Nullable Heartbeat lastPassed;
  private volatile @Nullable Failure failure;
  private volatile boolean closed;

  /** Starts to read these columns, and the server's heartbeats. */
  public LogReader(Server.Opening opening, Server server, Columns wanted) {
    this.columns = new Columns();
    columns.addAll(wanted);
    columns.addAll(opening.heartbeats());
    this.records = new Records(server, wanted);
    this.engine =
        DebeziumEngine.create(Connect.class)
            .using(EngineSettings.of(opening, columns))
            .using(Thread.currentThread().getContextClassLoader())
            .using((success, message, error) -> failure = new Failure(error))
            .notifying(this::accept)
            .build();
    this.runner = start("keystamp-log", engine);
  }

  /** Whether its changes have all of these. */
  public boolean reads(Columns needed) {
    return columns.containsAll(needed);
  }

  /**
   * The next entries, or none if time runs out.
   *
   * @throws Failure if no more will come
   */
  public List<Entry> poll(long nanos) throws InterruptedException {
    List<Entry> batch = batches.poll(nanos, TimeUnit.NANOSECONDS);
    Failure failed = failure;
    if (batch == null && failed != null) {
      throw failed;
    }
    return batch == null ? List.of() : batch;
  }

  /**
   * Notes that a heartbeat's position has been published. The server may then discard its log up to
   * the heartbeat before, which leaves this one for a successor to meet.
   */
  public void passed(Entry.Heartbeat heartbeat) {
    toConfirm.set(lastPassed);
    lastPassed = heartbeat;
  }

  private void accept(
      List<ChangeEvent<SourceRecord, SourceRecord>> events,
      RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
      throws InterruptedException {
    List<Entry> entries = new ArrayList<>(events.size());
    events.forEach(event -> records.read(event, entries));
    boolean taken = entries.isEmpty();
    while (!taken && !closed) {
      taken = batches.offer(entries, 50, TimeUnit.MILLISECONDS);
    }
    Entry.Heartbeat confirmed = toConfirm.getAndSet(null);
    if (confirmed != null && !closed) {
      @SuppressWarnings("unchecked") // Records put it there.
      var event = (ChangeEvent<SourceRecord, SourceRecord>) confirmed.receipt();
      committer.markProcessed(event);
      committer.markBatchFinished();
    }
  }

  /** Waits only briefly, since an engine that is cut off can take minutes to stop. */
  @Override
  public void close() {
    closed = true;
    Thread closer = start("keystamp-log-closer", this::stop);
    boolean interrupted = Thread.interrupted();
    try {
      closer.join(PARTING.toMillis());
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** An engine refuses to close while it starts. */
  private void stop() {
    while (runner.isAlive() && failure == null) {
      try {
        engine.close();
        return;
      } catch (IOException | RuntimeException e) {
        LOG.trace("The connector cannot be stopped yet", e);
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
      }
    }
  }

  private static Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
