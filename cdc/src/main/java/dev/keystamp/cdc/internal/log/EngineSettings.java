package dev.keystamp.cdc.internal.log;

import dev.keystamp.cdc.internal.db.Columns;
import dev.keystamp.cdc.internal.db.Names;
import dev.keystamp.cdc.internal.db.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;

/** The engine's settings that are the same for all databases. */
final class EngineSettings {
  private static final Map<String, String> FIXED =
      Map.ofEntries(
          Map.entry("offset.storage", GivenOffset.NAME),
          Map.entry("offset.flush.interval.ms", "0"),
          Map.entry("poll.interval.ms", "1"),
          Map.entry("record.processing.threads", "1"),
          Map.entry("skipped.operations", "none"),
          Map.entry("tombstones.on.delete", "false"),
          Map.entry("decimal.handling.mode", "string"),
          Map.entry("extended.headers.enabled", "false"),
          // A row that cannot be read must not pass unnoticed, and only a new term may go on.
          Map.entry("event.converting.failure.handling.mode", "fail"),
          Map.entry("errors.max.retries", "0"));

  private EngineSettings() {}

  static Properties of(Server.Opening opening, Columns columns) {
    Properties settings = new Properties();
    settings.putAll(FIXED);
    settings.putAll(opening.settings());
    opening.offset().forEach((field, value) -> settings.put(GivenOffset.FIELD + field, value));
    // An engine waits for the MBeans of another with its name, which may be slow to stop.
    String name = "keystamp-" + Names.digest(UUID.randomUUID());
    settings.put("name", name);
    settings.put("topic.prefix", name);
    List<String> tables = new ArrayList<>();
    List<String> fields = new ArrayList<>();
    columns.forEach(
        (relation, names) -> {
          String table = relation.schema() + "." + relation.name();
          tables.add(literally(table));
          names.forEach(column -> fields.add(literally(table + "." + column)));
        });
    settings.put("table.include.list", String.join(",", tables));
    settings.put("column.include.list", String.join(",", fields));
    return settings;
  }

  /** A regular expression for just this text, without the commas that a list is split at. */
  private static String literally(String text) {
    StringBuilder pattern = new StringBuilder();
    text.chars()
        .forEach(
            each ->
                pattern.append(
                    Character.isLetterOrDigit(each) || each == '_'
                        ? Character.toString(each)
                        : "\\u%04x".formatted(each)));
    return pattern.toString();
  }
}
