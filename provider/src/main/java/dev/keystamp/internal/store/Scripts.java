package dev.keystamp.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.codec.Envelope;
import dev.keystamp.internal.transport.Script;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Assembles the scripts from their parts, with Java's constants in place of their names. */
final class Scripts {
  private static final Pattern INCLUDE = Pattern.compile("--#include (\\w+)");
  private static final Pattern CONSTANT = Pattern.compile("\\b[A-Z][a-z]+\\.[A-Z][A-Z_]+\\b");
  private static final Map<String, Object> CONSTANTS = constants();

  static final Script READ = assemble("read");
  static final Script ENTRIES = assemble("entries");
  static final Script PARTITION = assemble("partition");

  private Scripts() {}

  private static Script assemble(String name) {
    String text =
        INCLUDE
            .matcher(file(name))
            .replaceAll(part -> Matcher.quoteReplacement(file(part.group(1))));
    return new Script(
        CONSTANT
            .matcher(text)
            .replaceAll(
                found ->
                    "("
                        + Objects.requireNonNull(CONSTANTS.get(found.group()), found.group())
                        + ")"));
  }

  private static String file(String name) {
    try (InputStream in = Scripts.class.getResourceAsStream(name + ".lua")) {
      return new String(Objects.requireNonNull(in, name).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @SuppressWarnings("EnumOrdinal") // Nothing stores these numbers.
  private static Map<String, Object> constants() {
    Map<String, Object> constants = new HashMap<>();
    for (Class<?> group : Wire.class.getDeclaredClasses()) {
      addFields(constants, group.getSimpleName(), group);
    }
    addFields(constants, "Flag", Envelope.Flag.class);
    addFields(constants, "Lease", Envelope.Lease.class);
    addFields(constants, "Read", Read.class);
    addFields(constants, "Status", Reply.class);
    for (Reply.Status status : Reply.Status.values()) {
      constants.put("Status." + status, status.ordinal());
    }
    for (Op.Kind kind : Op.Kind.values()) {
      constants.put("Op." + kind, kind.ordinal());
    }
    return constants;
  }

  private static void addFields(Map<String, Object> constants, String group, Class<?> holder) {
    for (Field field : holder.getFields()) {
      if (Modifier.isStatic(field.getModifiers())) {
        try {
          constants.put(group + "." + field.getName(), field.get(null));
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(e);
        }
      }
    }
  }
}
