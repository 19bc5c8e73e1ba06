package dev.keystamp.internal.codec;

import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import dev.keystamp.NotCacheableException;
import dev.keystamp.internal.codec.UndecodableException.Reason;
import java.io.InvalidClassException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Ends an encoding or a decoding. The codecs turn it into a {@link CacheException} or an {@link
 * UndecodableException}; on its way out it collects the fields it passes through.
 */
final class Fault extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int FIELDS_SHOWN = 6;
  private static final int LONGEST_MESSAGE = 1000;

  private final Reason reason;
  private final StringBuilder path = new StringBuilder();
  private int fields;

  Fault(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause, false, false);
    this.reason = reason;
  }

  static Fault refused(Class<?> type, String why) {
    return refused(type.getTypeName() + " " + why);
  }

  static Fault refused(String message) {
    return new Fault(Reason.CLASS_REFUSED, message, null);
  }

  static Fault changed(Class<?> type) {
    return new Fault(Reason.CLASS_CHANGED, type.getName() + " has another shape here", null);
  }

  static Fault corrupt(String message) {
    return new Fault(Reason.CORRUPT, message, null);
  }

  /** Explains whatever was thrown, by the codec or by the application's code that it called. */
  static Fault of(Throwable thrown) {
    Throwable cause =
        thrown instanceof InvocationTargetException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    if (cause instanceof Fault fault) {
      return fault;
    }
    if (cause instanceof OutOfMemoryError error) {
      throw error;
    }
    if (cause instanceof KryoBufferOverflowException) {
      return corrupt("it is larger than " + Limits.VALUE_BYTES + " bytes");
    }
    if (cause instanceof StackOverflowError) {
      return corrupt("it is nested too deeply for this thread's stack");
    }
    if (cause instanceof InvalidClassException) {
      // A stream wraps what its filter throws.
      return cause.getCause() instanceof Fault fault
          ? fault
          : new Fault(Reason.CLASS_CHANGED, cause.toString(), cause);
    }
    boolean missing = cause instanceof ClassNotFoundException || cause instanceof LinkageError;
    return new Fault(missing ? Reason.CLASS_MISSING : Reason.CORRUPT, cause.toString(), cause);
  }

  Fault in(Field field) {
    if (fields++ < FIELDS_SHOWN) {
      path.append(fields == 1 ? "; found in field " : ", within ");
      path.append(field.getDeclaringClass().getName()).append('.').append(field.getName());
    }
    return this;
  }

  CacheException refusal(String role, Object root) {
    String type = root.getClass().getTypeName();
    return new NotCacheableException(
        "Cannot store a " + role + " of class " + type + ": " + getMessage() + path, getCause());
  }

  UndecodableException undecodable() {
    String message = String.valueOf(getMessage());
    return new UndecodableException(
        reason, Printable.of(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE))));
  }
}
