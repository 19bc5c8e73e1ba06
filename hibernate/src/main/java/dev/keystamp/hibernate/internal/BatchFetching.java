package dev.keystamp.hibernate.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.hibernate.CacheMode;
import org.hibernate.LockMode;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.CollectionKey;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.InitializeCollectionEvent;
import org.hibernate.event.spi.LoadEvent;
import org.hibernate.event.spi.LoadEventListener;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Makes batch fetching take its batches from the cache as it does from the database: the first use
 * of one proxy or collection reads the whole batch in one round trip, and loads what is there into
 * the session. By itself, Hibernate batches only what the cache lacks.
 */
final class BatchFetching {
  private BatchFetching() {}

  static void load(LoadEvent event, LoadEventListener.LoadType type, Runnable load) {
    EventSource session = event.getSession();
    Access.ahead(session)
        .during(
            () -> {
              boolean loadsNow =
                  !type.isAllowProxyCreation()
                      && event.getInstanceToLoad() == null
                      && !event.getLockOptions().getLockMode().greaterThan(LockMode.READ);
              if (loadsNow && session.getCacheMode().isGetEnabled()) {
                loadEntity(session, event.getEntityClassName(), event.getEntityId(), load);
              } else {
                load.run();
              }
            });
  }

  private static void loadEntity(EventSource session, String name, Object id, Runnable load) {
    EntityPersister persister =
        session.getFactory().getMappingMetamodel().findEntityDescriptor(name);
    EntityAccess access = persister == null ? null : EntityAccess.of(persister);
    int size = access == null ? 0 : session.getLoadQueryInfluencers().effectiveBatchSize(persister);
    PersistenceContext context = session.getPersistenceContextInternal();
    if (access == null
        || size < 2
        || !persister.canReadFromCache()
        || !persister.getIdentifierMapping().getJavaType().getJavaTypeClass().isInstance(id)
        || !context
            .getBatchFetchQueue()
            .containsEntityKey(session.generateEntityKey(id, persister))) {
      load.run();
      return;
    }
    loadBatch(
        session,
        access,
        id,
        each -> access.keyOf(session, each),
        () -> context.getBatchFetchQueue().getBatchLoadableEntityIds(persister, id, size),
        load,
        each -> {
          context
              .getBatchFetchQueue()
              .removeBatchLoadableEntityKey(session.generateEntityKey(each, persister));
          session.internalLoad(name, each, true, true);
        });
    if (context.containsEntity(session.generateEntityKey(id, persister))) {
      context
          .getBatchFetchQueue()
          .removeBatchLoadableEntityKey(session.generateEntityKey(id, persister));
    }
  }

  static void initialize(InitializeCollectionEvent event, Runnable load) {
    EventSource session = event.getSession();
    Access.ahead(session).during(() -> loadCollection(session, event.getCollection(), load));
  }

  private static void loadCollection(
      EventSource session, PersistentCollection<?> collection, Runnable load) {
    PersistenceContext context = session.getPersistenceContextInternal();
    CollectionEntry entry = context.getCollectionEntry(collection);
    CollectionPersister persister = entry == null ? null : entry.getLoadedPersister();
    Object owner = entry == null ? null : entry.getLoadedKey();
    if (persister == null || owner == null) {
      load.run();
      return;
    }
    CollectionAccess access = CollectionAccess.of(persister);
    LoadQueryInfluencers influencers = session.getLoadQueryInfluencers();
    int size = influencers.effectiveBatchSize(persister);
    if (access == null
        || size < 2
        || collection.wasInitialized()
        || influencers.hasEnabledFilters()
        || !session.getCacheMode().isGetEnabled()) {
      load.run();
      return;
    }

    loadBatch(
        session,
        access,
        owner,
        each -> access.keyOf(session, each),
        () -> context.getBatchFetchQueue().getCollectionBatch(persister, owner, size),
        load,
        each -> {
          PersistentCollection<?> other = context.getCollection(new CollectionKey(persister, each));
          if (other != null && !other.wasInitialized() && !other.isInitializing()) {
            other.forceInitialization();
          }
        });
  }

  private static void loadBatch(
      EventSource session,
      Access access,
      Object first,
      UnaryOperator<Object> keyOf,
      Supplier<@Nullable Object[]> queued,
      Runnable loadFirst,
      Consumer<Object> loadOther) {
    ReadAhead ahead = Access.ahead(session);
    Object firstKey = keyOf.apply(first);
    if (ahead.hasRead(access, firstKey)) {
      loadFirst.run();
      return;
    }
    List<Object> batch = withoutCache(session, queued);
    batch.forEach(id -> ahead.expect(access, keyOf.apply(id)));
    // After a miss there will be a query anyway, so Hibernate need not ask what it can leave out.
    ahead.skipping(ahead.get(session, access, firstKey) == null ? access : null, loadFirst);
    for (Object id : batch.subList(1, batch.size())) {
      Object key = keyOf.apply(id);
      if (ahead.hasRead(access, key) && ahead.get(session, access, key) != null) {
        loadOther.accept(id);
      }
    }
  }

  /** The batch that Hibernate would fetch if there were no cache. It starts with the one in use. */
  private static List<Object> withoutCache(
      EventSource session, Supplier<@Nullable Object[]> queued) {
    CacheMode mode = session.getCacheMode();
    session.setCacheMode(CacheMode.IGNORE);
    try {
      List<Object> batch = new ArrayList<>();
      for (Object id : queued.get()) {
        if (id != null) {
          batch.add(id);
        }
      }
      return batch;
    } finally {
      session.setCacheMode(mode);
    }
  }
}
