package dev.keystamp.hibernate.internal;

import dev.keystamp.hibernate.internal.Forwarding.Call;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.hibernate.StatelessSession;
import org.hibernate.engine.jdbc.mutation.spi.MutationExecutorService;
import org.hibernate.engine.jdbc.spi.JdbcServices;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.service.spi.ServiceRegistryImplementor;
import org.hibernate.sql.exec.spi.ExecutionContext;
import org.hibernate.sql.exec.spi.JdbcMutationExecutor;
import org.hibernate.sql.exec.spi.JdbcOperationQuery;
import org.hibernate.sql.exec.spi.JdbcSelectExecutor;
import org.hibernate.sql.model.MutationOperationGroup;
import org.jspecify.annotations.Nullable;

/**
 * Watches the services through which Hibernate runs SQL. They see the writes that it does not
 * report to a cache in time, or at all: those of stateless sessions, and those outside a
 * transaction. They also see which tables a query reads.
 */
final class Statements {
  /** On PostgreSQL and Db2, a bulk update of several tables is one query that returns a count. */
  private static final Pattern WRITING_QUERY =
      Pattern.compile("\\(\\s*(update|delete|insert|merge)\\s", Pattern.CASE_INSENSITIVE);

  private Statements() {}

  static void watch(ServiceRegistryImplementor registry) {
    JdbcServices services = registry.requireService(JdbcServices.class);
    Map<Class<?>, Object> executors =
        Map.of(
            JdbcSelectExecutor.class,
            Forwarding.to(
                services.getJdbcSelectExecutor(), JdbcSelectExecutor.class, Statements::query),
            JdbcMutationExecutor.class,
            Forwarding.to(
                services.getJdbcMutationExecutor(),
                JdbcMutationExecutor.class,
                Statements::bulkWrite));
    Forwarding.replace(
        registry,
        JdbcServices.class,
        call -> {
          Object executor = executors.get(call.method().getReturnType());
          return executor == null ? call.proceed() : executor;
        });
    Forwarding.replace(registry, MutationExecutorService.class, Statements::rowWrite);
  }

  /** Whether Hibernate leaves out this session's changes of tables, or has no commit to follow. */
  private static boolean isUnreported(SharedSessionContractImplementor session) {
    return session instanceof StatelessSession || !TransactionState.of(session).inTransaction();
  }

  private static @Nullable Object query(Call call) {
    ExecutionContext context = call.argument(ExecutionContext.class);
    if (context == null) {
      return call.proceed();
    }
    SharedSessionContractImplementor session = context.getSession();
    JdbcOperationQuery query = call.argument(JdbcOperationQuery.class);
    if (query != null
        && session instanceof StatelessSession
        && WRITING_QUERY.matcher(query.getSqlString()).find()) {
      return bulkWrite(call);
    }
    return Access.ahead(session).<@Nullable Object>duringQuery(tablesOf(query), call::proceed);
  }

  private static @Nullable Object bulkWrite(Call call) {
    ExecutionContext context = call.argument(ExecutionContext.class);
    if (context != null) {
      SharedSessionContractImplementor session = context.getSession();
      Set<String> tables = tablesOf(call.argument(JdbcOperationQuery.class));
      TransactionState.of(session)
          .write(
              changes -> {
                if (isUnreported(session)) {
                  tables.forEach(changes::changeTable);
                  if (tables.isEmpty()) {
                    changes.changeAllTables();
                  }
                }
              });
    }
    return call.proceed();
  }

  private static @Nullable Object rowWrite(Call call) {
    SharedSessionContractImplementor session =
        call.argument(SharedSessionContractImplementor.class);
    MutationOperationGroup group = call.argument(MutationOperationGroup.class);
    if (session != null && group != null) {
      TransactionState state = TransactionState.of(session);
      state.write(
          changes -> {
            for (int i = 0; i < group.getNumberOfOperations() && isUnreported(session); i++) {
              changes.changeTable(group.getOperation(i).getTableDetails().getTableName());
            }
            state.caches().rowWrites().beforeSql(session, changes);
          });
    }
    return call.proceed();
  }

  private static Set<String> tablesOf(@Nullable JdbcOperationQuery query) {
    Set<String> tables = query == null ? null : query.getAffectedTableNames();
    return tables == null ? Set.of() : tables;
  }
}
