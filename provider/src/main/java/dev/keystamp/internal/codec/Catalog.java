package dev.keystamp.internal.codec;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The plans that one codec may use: those of admitted classes, and the user's own serializers. */
final class Catalog {
  private static final int RECENT = 512;

  final ClassGuard guard;
  private final CustomSerializers custom;
  private final Map<Class<?>, Plan> byClass = new ConcurrentHashMap<>();

  /** Admitted plans by fingerprint. Races and clashes only cost a slower look-up. */
  private final @Nullable Plan[] recent = new Plan[RECENT];

  Catalog(CodecOptions options) {
    guard = new ClassGuard(options);
    custom = new CustomSerializers(options.loader());
  }

  Plan planFor(Class<?> type) {
    Plan plan = byClass.get(type);
    return plan != null ? plan : admit(type);
  }

  /** A plan used before with this fingerprint; the caller checks that it is the right class. */
  @Nullable Plan recent(int fingerprint) {
    Plan plan = recent[fingerprint & (RECENT - 1)];
    return plan != null && plan.fingerprint == fingerprint ? plan : null;
  }

  /** The plan for bytes that were written from a class with this fingerprint. */
  Plan planFor(Class<?> type, int fingerprint) {
    Plan plan = planFor(type);
    if (plan.tag != Tag.NAMED || plan.fingerprint != fingerprint) {
      throw Fault.changed(type);
    }
    if (guard.mayRetain(type)) {
      recent[fingerprint & (RECENT - 1)] = plan;
    }
    return plan;
  }

  private Plan admit(Class<?> type) {
    Class<?> parent = type.getSuperclass();
    Class<?> named = parent != null && parent.isEnum() ? parent : type;
    guard.admit(named);
    Plan plan = custom.planFor(named);
    if (plan == null) {
      plan = Plans.of(named);
    }
    if (guard.mayRetain(type)) {
      byClass.put(type, plan);
    }
    return plan;
  }
}
