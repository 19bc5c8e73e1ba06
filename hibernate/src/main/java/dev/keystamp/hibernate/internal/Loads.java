package dev.keystamp.hibernate.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.service.spi.EventListenerGroup;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PersistContext;
import org.hibernate.event.spi.PersistEvent;
import org.hibernate.event.spi.PersistEventListener;
import org.hibernate.loader.ast.spi.MultiIdEntityLoader;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Stands around Hibernate's ways to load, so that each is one call to {@link ReadAhead}. */
final class Loads {
  private static final PrivateField MULTI_LOADER = new PrivateField("multiIdLoader");

  private Loads() {}

  static void watch(SessionFactoryImplementor factory, EventListenerRegistry events) {
    around(
        events.getEventListenerGroup(EventType.LOAD),
        others ->
            (event, type) ->
                BatchFetching.load(
                    event, type, () -> others.forEach(each -> each.onLoad(event, type))));
    around(
        events.getEventListenerGroup(EventType.INIT_COLLECTION),
        others ->
            event ->
                BatchFetching.initialize(
                    event, () -> others.forEach(each -> each.onInitializeCollection(event))));
    around(events.getEventListenerGroup(EventType.PERSIST), Persisting::new);
    around(events.getEventListenerGroup(EventType.PERSIST_ONFLUSH), Persisting::new);
    factory.getMappingMetamodel().forEachEntityDescriptor(Loads::watchMultiLoads);
  }

  private static <L> void around(EventListenerGroup<L> group, Function<List<L>, L> wrapper) {
    List<L> others = new ArrayList<>();
    group.fireEventOnEachListener(others, (L listener, List<L> all) -> all.add(listener));
    group.clearListeners();
    group.appendListener(wrapper.apply(others));
  }

  /** {@code findMultiple} fires no event, and only the entity's loader sees its ids. */
  private static void watchMultiLoads(EntityPersister persister) {
    EntityAccess access = EntityAccess.of(persister);
    Object loader = access == null ? null : MULTI_LOADER.get(persister);
    if (access == null || loader == null) {
      return;
    }
    Class<?> idType = persister.getIdentifierMapping().getJavaType().getJavaTypeClass();
    Forwarding.Advice readAhead =
        call -> {
          Object[] ids = call.argument(Object[].class);
          SharedSessionContractImplementor session =
              call.argument(SharedSessionContractImplementor.class);
          if (ids == null || session == null) {
            return call.proceed();
          }
          ReadAhead ahead = Access.ahead(session);
          return ahead.<@Nullable Object>during(
              () -> {
                Stream.of(ids)
                    .filter(idType::isInstance)
                    .forEach(id -> ahead.expect(access, access.keyOf(session, id)));
                return call.proceed();
              });
        };
    MULTI_LOADER.set(persister, Forwarding.to(loader, MultiIdEntityLoader.class, readAhead));
  }

  /**
   * Hibernate looks each new entity with an assigned id up in the cache, to see whether it exists.
   * Without the look-up, the database's key says so, as it does when there is no cache.
   */
  private record Persisting(List<PersistEventListener> others) implements PersistEventListener {
    @Override
    public void onPersist(PersistEvent event) {
      persist(event, each -> each.onPersist(event));
    }

    @Override
    public void onPersist(PersistEvent event, PersistContext context) {
      persist(event, each -> each.onPersist(event, context));
    }

    private void persist(PersistEvent event, Consumer<PersistEventListener> call) {
      EventSource session = event.getSession();
      Object entity = event.getObject();
      EntityPersister persister =
          session
              .getFactory()
              .getMappingMetamodel()
              .findEntityDescriptor(
                  Objects.requireNonNullElse(event.getEntityName(), entity.getClass().getName()));
      Access.ahead(session)
          .skipping(
              persister == null ? null : EntityAccess.of(persister), () -> others.forEach(call));
    }
  }
}
