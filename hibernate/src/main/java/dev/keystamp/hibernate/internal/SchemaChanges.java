package dev.keystamp.hibernate.internal;

import dev.keystamp.hibernate.internal.Forwarding.Call;
import java.util.Set;
import org.hibernate.service.spi.ServiceRegistryImplementor;
import org.hibernate.tool.schema.TargetType;
import org.hibernate.tool.schema.spi.SchemaManagementTool;
import org.hibernate.tool.schema.spi.TargetDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Sees Hibernate create, drop, truncate or populate the schema, whether at start, at close or
 * through a {@code SchemaManager}.
 */
final class SchemaChanges {
  private static final Set<String> TOOLS =
      Set.of(
          "getSchemaCreator",
          "getSchemaDropper",
          "getSchemaTruncator",
          "getSchemaPopulator",
          "buildDelayedAction");
  private static final Set<String> ACTIONS =
      Set.of("doCreation", "doDrop", "doTruncate", "doPopulation", "perform");

  private final Runnable afterChange;

  private SchemaChanges(Runnable afterChange) {
    this.afterChange = afterChange;
  }

  static void watch(ServiceRegistryImplementor registry, Runnable afterChange) {
    Forwarding.replace(
        registry, SchemaManagementTool.class, new SchemaChanges(afterChange)::around);
  }

  private @Nullable Object around(Call call) {
    String name = call.method().getName();
    if (TOOLS.contains(name)) {
      Object tool = call.proceed();
      return tool == null ? null : Forwarding.to(tool, call.method().getReturnType(), this::around);
    }
    TargetDescriptor target = call.argument(TargetDescriptor.class);
    try {
      return call.proceed();
    } finally {
      if (ACTIONS.contains(name)
          && (target == null || target.getTargetTypes().contains(TargetType.DATABASE))) {
        afterChange.run();
      }
    }
  }
}
