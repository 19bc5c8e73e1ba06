package dev.keystamp.cdc.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keystamp.cdc.internal.db.Change;
import dev.keystamp.cdc.internal.db.Columns;
import dev.keystamp.cdc.internal.db.Entry;
import dev.keystamp.cdc.internal.db.Relation;
import dev.keystamp.cdc.internal.db.Server;
import io.debezium.engine.ChangeEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Reads Debezium's records. */
final class Records {
  private final Server server;
  private final Columns columns;

  Records(Server server, Columns columns) {
    this.server = server;
    this.columns = columns;
  }

  /** Adds the entries that a record stands for. */
  void read(ChangeEvent<SourceRecord, SourceRecord> event, List<Entry> entries) {
    if (!(event.value().value() instanceof Struct value)
        || value.schema().field("source") == null) {
      return;
    }
    Map<String, @Nullable Object> source = requireNonNull(fieldsOf(value, "source"));
    if (value.schema().field("ddl") != null) {
      readDefinition(source, entries);
      return;
    }
    String operation = value.getString("op");
    if (operation.equals("m")) {
      Struct message = value.getStruct("message");
      if (message.getString("prefix").equals(server.feedName())) {
        entries.add(new Entry.Heartbeat(new String(message.getBytes("content"), UTF_8), event));
      }
      return;
    }
    Relation relation =
        new Relation(
            String.valueOf(source.getOrDefault("schema", source.get("db"))),
            String.valueOf(source.get("table")));
    Change change =
        new Change(
            relation,
            kindOf(operation),
            fieldsOf(value, "before"),
            fieldsOf(value, "after"),
            server.commitOf(source));
    entries.add(
        server
            .heartbeatIn(change)
            .<Entry>map(name -> new Entry.Heartbeat(name, event))
            .orElse(change));
  }

  /** A statement on several tables has their names joined by commas, and one on a database none. */
  private void readDefinition(Map<String, @Nullable Object> source, List<Entry> entries) {
    if (!"false".equals(Objects.toString(source.get("snapshot"), "false"))) {
      return;
    }
    Object tables = source.get("table");
    columns.forEach(
        (relation, names) -> {
          if (tables == null
              ? relation.schema().equals(source.get("db"))
              : ("," + tables + ",").contains("," + relation.name() + ",")) {
            entries.add(
                new Change(relation, Change.Kind.DEFINITION, null, null, server.commitOf(source)));
          }
        });
  }

  private static Change.Kind kindOf(String operation) {
    return switch (operation) {
      case "c" -> Change.Kind.INSERT;
      case "u" -> Change.Kind.UPDATE;
      case "d" -> Change.Kind.DELETE;
      default -> Change.Kind.TRUNCATE;
    };
  }

  private static @Nullable Map<String, @Nullable Object> fieldsOf(Struct value, String part) {
    Struct struct = value.getStruct(part);
    if (struct == null) {
      return null;
    }
    Map<String, @Nullable Object> fields = new HashMap<>();
    for (Field field : struct.schema().fields()) {
      fields.put(field.name(), struct.getWithoutDefault(field.name()));
    }
    return fields;
  }
}
