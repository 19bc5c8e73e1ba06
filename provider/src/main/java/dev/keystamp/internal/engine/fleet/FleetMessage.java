package dev.keystamp.internal.engine.fleet;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Named fields and lists of them, as they cross Redis. A field that the sender's release does not
 * have reads as empty or 0.
 *
 * @param path what the names of this part's fields start with
 */
record FleetMessage(Properties fields, String path) {
  FleetMessage() {
    this(new Properties(), "");
  }

  /** Throws {@link IllegalArgumentException} here or later if the bytes are damaged. */
  static FleetMessage parse(byte[] bytes) {
    FleetMessage message = new FleetMessage();
    try {
      message.fields.load(new ByteArrayInputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return message;
  }

  byte[] bytes() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      fields.store(out, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  FleetMessage part(String name) {
    return new FleetMessage(fields, path + name + ".");
  }

  FleetMessage put(String name, Object value) {
    fields.setProperty(path + name, value.toString());
    return this;
  }

  <T> FleetMessage putAll(String name, List<T> items, BiConsumer<FleetMessage, T> writer) {
    for (int i = 0; i < items.size(); i++) {
      put(name + i, "");
      writer.accept(part(name + i), items.get(i));
    }
    return this;
  }

  String text(String name) {
    return fields.getProperty(path + name, "");
  }

  long number(String name) {
    return Long.parseLong(fields.getProperty(path + name, "0"));
  }

  <T> List<T> all(String name, Function<FleetMessage, T> reader) {
    List<T> items = new ArrayList<>();
    while (fields.containsKey(path + name + items.size())) {
      items.add(reader.apply(part(name + items.size())));
    }
    return List.copyOf(items);
  }
}
