package dev.keystamp.spring;

import ch.qos.logback.classic.spi.ILoggingEvent;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** Collects warnings for as long as it is open. */
final class Logs extends ch.qos.logback.core.AppenderBase<ILoggingEvent> implements AutoCloseable {
  final List<String> lines = new CopyOnWriteArrayList<>();
  private final ch.qos.logback.classic.Logger root =
      (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("ROOT");

  Logs() {
    start();
    root.addAppender(this);
  }

  @Override
  protected void append(ILoggingEvent event) {
    lines.add(event.getFormattedMessage());
  }

  @Override
  public void close() {
    root.detachAppender(this);
  }
}
