package dev.keystamp.internal.codec;

import java.io.Serializable;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Chooses the plan for a class, or says why there is none. */
final class Plans {
  /** The class under which every serializable lambda is stored. */
  static final Class<?> LAMBDA = java.lang.invoke.SerializedLambda.class;

  private static final Map<String, BuiltIn> BY_NAME = new HashMap<>();
  private static final @Nullable BuiltIn[] BY_TAG = new BuiltIn[Tag.FIRST_SEEN];
  private static final @Nullable Plan[] READY = new Plan[Tag.FIRST_SEEN];
  private static final ClassCache<Plan> PLANS = new ClassCache<>(Plans::choose);

  static {
    for (BuiltIn[] family :
        List.<BuiltIn[]>of(
            Scalar.values(), Container.values(), Wrapper.values(), ArrayPlan.Common.values())) {
      for (BuiltIn builtIn : family) {
        BY_NAME.put(builtIn.className(), builtIn);
        BY_TAG[builtIn.tag()] = builtIn;
      }
    }
  }

  /** A JDK type with a tag of its own. It is named, not loaded, until it is needed. */
  interface BuiltIn {
    int tag();

    String className();

    Plan plan(Class<?> type);
  }

  private Plans() {}

  static Plan of(Class<?> type) {
    return PLANS.get(type);
  }

  static Plan builtIn(int tag) {
    Plan plan = READY[tag];
    return plan != null ? plan : prepare(tag);
  }

  static boolean holdsLambda(Class<?> holder, Class<?> stored) {
    return stored == LAMBDA && holder.isInterface() && !Iterable.class.isAssignableFrom(holder);
  }

  static boolean exists(Class<?> type) {
    return !Classes.isJdk(type)
        || type.isEnum()
        || builtInFor(type) != null
        || JavaStreamPlan.isValueType(type);
  }

  private static Plan prepare(int tag) {
    BuiltIn builtIn = BY_TAG[tag];
    if (builtIn == null) {
      throw Fault.corrupt("unknown tag " + tag);
    }
    try {
      Plan plan = builtIn.plan(Class.forName(builtIn.className()));
      READY[tag] = plan; // A race only makes a second, equal plan; its fields are final.
      return plan;
    } catch (ClassNotFoundException e) {
      throw Fault.of(e);
    }
  }

  private static Plan choose(Class<?> type) {
    BuiltIn builtIn = Classes.isJdk(type) ? builtInFor(type) : null;
    if (builtIn != null) {
      return builtIn(builtIn.tag());
    }
    if (type.isArray()) {
      return new ArrayPlan(type, Tag.NAMED);
    }
    if (type.isEnum()) {
      return new EnumPlan(type);
    }
    if (type.isHidden()) {
      if (!Serializable.class.isAssignableFrom(type)) {
        throw Fault.refused(type, "is a lambda that is not Serializable");
      }
      return of(LAMBDA);
    }
    if (Classes.isJdk(type)) {
      if (!JavaStreamPlan.isValueType(type)) {
        throw Fault.refused(
            type, "is not one of the JDK's value types; make its field transient or drop it");
      }
      return new JavaStreamPlan(type);
    }
    if (Classes.isOpen(type)) {
      if (type.isRecord()) {
        return new RecordPlan(type);
      }
      Plan plan = HookedPlan.isNeeded(type) ? new HookedPlan(type) : new FieldsPlan(type);
      return ConstantPlan.isNeeded(type) ? new ConstantPlan(plan) : plan;
    }
    if (!Serializable.class.isAssignableFrom(type)) {
      throw Fault.refused(
          type,
          "is not Serializable, and has fields in a JDK superclass or in a package that its"
              + " module does not open to Keystamp");
    }
    return new JavaStreamPlan(type);
  }

  private static @Nullable BuiltIn builtInFor(Class<?> type) {
    BuiltIn exact = BY_NAME.get(type.getName());
    if (exact != null) {
      return exact;
    }
    if (type.isHidden() && type.isInstance(OffsetDateTime.timeLineOrder())) {
      return Scalar.TIME_LINE_ORDER;
    }
    for (Scalar family : List.of(Scalar.CHARSET, Scalar.PATH, Scalar.BYTE_BUFFER)) {
      if (builtIn(family.tag()).type.isAssignableFrom(type)) {
        return family;
      }
    }
    if (Map.Entry.class.isAssignableFrom(type)) {
      return Wrapper.IMMUTABLE_ENTRY;
    }
    return JavaStreamPlan.isValueType(type) ? null : Container.copyFor(type);
  }
}
