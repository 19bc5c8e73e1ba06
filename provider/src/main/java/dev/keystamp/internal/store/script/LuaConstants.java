package dev.keystamp.internal.store.script;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.store.layout.Channel;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Event;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.Mark;
import dev.keystamp.internal.store.layout.Role;
import dev.keystamp.internal.store.layout.Standing;
import dev.keystamp.internal.store.layout.Subject;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.WriteOps.Condition;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Java's constants, which the Lua parts name as in {@code Flag.LEASED}. */
final class LuaConstants {
  private static final Pattern NAME = Pattern.compile("\\b[A-Z][a-z]+\\.[A-Z][A-Z_]+\\b");
  private static final Map<String, Object> VALUES = values();

  private LuaConstants() {}

  /** Replaces each name by its value. */
  static String putIn(String lua) {
    return NAME.matcher(lua)
        .replaceAll(
            found -> {
              Object value = requireNonNull(VALUES.get(found.group()), found.group());
              return value instanceof String ? "'" + value + "'" : "(" + value + ")";
            });
  }

  @SuppressWarnings("EnumOrdinal") // Nothing stores these numbers.
  private static Map<String, Object> values() {
    Map<String, Object> values = new HashMap<>();
    Stream.of(
            Channel.class,
            Envelope.Flag.class,
            Envelope.Lease.class,
            Event.class,
            Format.class,
            Life.class,
            Mark.class,
            Read.class,
            Role.class,
            ScriptWrites.Trailer.class,
            Standing.class,
            Subject.class)
        .forEach(group -> addFields(values, group.getSimpleName(), group));
    addFields(values, "Status", Reply.class);
    for (Reply.Status status : Reply.Status.values()) {
      values.put("Status." + status, status.ordinal());
    }
    for (Condition condition : Condition.values()) {
      values.put("Condition." + condition, condition.code());
    }
    return values;
  }

  private static void addFields(Map<String, Object> values, String group, Class<?> holder) {
    for (Field field : holder.getFields()) {
      if (Modifier.isStatic(field.getModifiers())) {
        try {
          values.put(group + "." + field.getName(), field.get(null));
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(e);
        }
      }
    }
  }
}
