package dev.keystamp.internal.codec.fault;

import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import dev.keystamp.NotCacheableException;
import dev.keystamp.spi.observe.CacheObserver.Undecodable;
import java.io.InvalidClassException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import org.jspecify.annotations.Nullable;

/**
 * Ends an encoding or a decoding. The codecs turn it into a refusal or a miss; on its way out it
 * collects the fields it passes through.
 */
public final class Fault extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int FIELDS_SHOWN = 6;

  public final Undecodable reason;
  private final StringBuilder path = new StringBuilder();
  private int fields;
  private boolean tooDeep;

  public Fault(Undecodable reason, String message, @Nullable Throwable cause) {
    super(message, cause, false, false);
    this.reason = reason;
  }

  public static Fault refused(Class<?> type, String why) {
    return refused(type.getTypeName() + " " + why);
  }

  public static Fault refused(String message) {
    return new Fault(Undecodable.CLASS_REFUSED, message, null);
  }

  public static Fault misplaced(Class<?> type, Class<?> holder) {
    return refused(type, "does not fit the declared type " + holder.getTypeName());
  }

  public static Fault changed(Class<?> type) {
    return new Fault(Undecodable.CLASS_CHANGED, type.getName() + " has another shape here", null);
  }

  public static Fault corrupt(String message) {
    return new Fault(Undecodable.CORRUPT, message, null);
  }

  public static Fault tooDeep(int limit) {
    Fault fault = corrupt("it is nested more than " + limit + " objects deep");
    fault.tooDeep = true;
    return fault;
  }

  /** Whether a higher limit on nesting could help. */
  public boolean isTooDeep() {
    return tooDeep;
  }

  /** Explains whatever was thrown, by the codec or by the application's code that it called. */
  public static Fault of(Throwable thrown) {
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
          : new Fault(Undecodable.CLASS_CHANGED, cause.toString(), cause);
    }
    boolean missing = cause instanceof ClassNotFoundException || cause instanceof LinkageError;
    return new Fault(
        missing ? Undecodable.CLASS_MISSING : Undecodable.CORRUPT, cause.toString(), cause);
  }

  public Fault in(Field field) {
    if (fields++ < FIELDS_SHOWN) {
      path.append(fields == 1 ? "; found in field " : ", within ");
      path.append(field.getDeclaringClass().getName()).append('.').append(field.getName());
    }
    return this;
  }

  /** What a caller that wanted to store this key or value is told. */
  public NotCacheableException refusal(String role, Object root) {
    String type = root.getClass().getTypeName();
    return new NotCacheableException(
        "Cannot store a " + role + " of class " + type + ": " + getMessage() + path, getCause());
  }
}
