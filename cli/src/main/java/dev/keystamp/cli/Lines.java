package dev.keystamp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * The lines of standard input, in batches of what has arrived. A thread of its own reads them, so a
 * line that is still on its way holds back none before it.
 */
final class Lines {
  private static final int BATCH = 128;
  private static final int MAX_LENGTH = 1 << 19;
  private static final char BYTE_ORDER_MARK = 0xFEFF;
  private static final Line END = new Line(0, "", false);

  /** A line without its end. The text of one that is too long is cut short. */
  record Line(long number, String text, boolean tooLong) {}

  private final BlockingQueue<Line> arrived = new ArrayBlockingQueue<>(BATCH);
  private volatile @Nullable IOException failure;
  private boolean ended;

  Lines(InputStream in) {
    Thread reader = new Thread(() -> readAll(in), "keystamp-input");
    reader.setDaemon(true);
    reader.start();
  }

  /** Waits for at least one line, and returns none at the end of the input. */
  List<Line> next() throws IOException, InterruptedException {
    List<Line> batch = new ArrayList<>();
    if (!ended) {
      batch.add(arrived.take());
      arrived.drainTo(batch, BATCH);
      ended = batch.remove(END);
    }
    IOException broken = failure;
    if (batch.isEmpty() && broken != null) {
      throw broken;
    }
    return batch;
  }

  private void readAll(InputStream in) {
    try {
      try {
        split(new BufferedReader(new InputStreamReader(in, UTF_8)));
      } catch (IOException e) {
        failure = e;
      }
      arrived.put(END);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void split(Reader reader) throws IOException, InterruptedException {
    int c = reader.read();
    c = c == BYTE_ORDER_MARK ? reader.read() : c;
    for (long number = 1; c >= 0; number++) {
      StringBuilder text = new StringBuilder();
      for (; c >= 0 && c != '\n'; c = reader.read()) {
        if (text.length() <= MAX_LENGTH) {
          text.append((char) c);
        }
      }
      boolean tooLong = text.length() > MAX_LENGTH;
      if (!text.isEmpty() && text.charAt(text.length() - 1) == '\r') {
        text.setLength(text.length() - 1);
      }
      arrived.put(new Line(number, text.toString(), tooLong));
      c = c < 0 ? c : reader.read();
    }
  }
}
