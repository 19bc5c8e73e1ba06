package dev.keystamp.hibernate.internal;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.StatelessSession;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PostDeleteEvent;
import org.hibernate.event.spi.PostDeleteEventListener;
import org.hibernate.event.spi.PostInsertEvent;
import org.hibernate.event.spi.PostInsertEventListener;
import org.hibernate.event.spi.PostUpdateEvent;
import org.hibernate.event.spi.PostUpdateEventListener;
import org.hibernate.event.spi.PostUpsertEvent;
import org.hibernate.event.spi.PostUpsertEventListener;
import org.hibernate.event.spi.PreDeleteEvent;
import org.hibernate.event.spi.PreDeleteEventListener;
import org.hibernate.event.spi.PreInsertEvent;
import org.hibernate.event.spi.PreInsertEventListener;
import org.hibernate.event.spi.PreUpdateEvent;
import org.hibernate.event.spi.PreUpdateEventListener;
import org.hibernate.event.spi.PreUpsertEvent;
import org.hibernate.event.spi.PreUpsertEventListener;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Notes what the write of one entity changes beyond what Hibernate reports: everything for a
 * stateless session, and the natural id of a deleted row.
 *
 * <p>An event before the SQL names the row, but in Hibernate 6.6 not its stateless session. {@link
 * Statements} sees that next, on the same thread.
 */
final class RowWrites
    implements PreInsertEventListener,
        PreUpdateEventListener,
        PreUpsertEventListener,
        PreDeleteEventListener,
        PostInsertEventListener,
        PostUpdateEventListener,
        PostUpsertEventListener,
        PostDeleteEventListener {
  private enum Kind {
    INSERT,
    UPDATE,
    DELETE
  }

  private static final class Row {
    final Kind kind;
    final EntityPersister persister;
    final @Nullable Object id;
    @Nullable Object @Nullable [] deletedState;
    @Nullable SharedSessionContractImplementor session;

    Row(Kind kind, EntityPersister persister, @Nullable Object id) {
      this.kind = kind;
      this.persister = persister;
      this.id = id;
    }
  }

  @SuppressWarnings("ThreadLocalUsage") // One for each session factory, and empty between rows.
  private final ThreadLocal<@Nullable Row> current = new ThreadLocal<>();

  private final RegionLocks regionLocks;
  private final Map<String, List<CollectionPersister>> cachedCollections =
      new ConcurrentHashMap<>();

  RowWrites(RegionLocks regionLocks) {
    this.regionLocks = regionLocks;
  }

  void listenTo(EventListenerRegistry events) {
    events.getEventListenerGroup(EventType.PRE_INSERT).appendListener(this);
    events.getEventListenerGroup(EventType.PRE_UPDATE).appendListener(this);
    events.getEventListenerGroup(EventType.PRE_UPSERT).appendListener(this);
    events.getEventListenerGroup(EventType.PRE_DELETE).appendListener(this);
    events.getEventListenerGroup(EventType.POST_INSERT).appendListener(this);
    events.getEventListenerGroup(EventType.POST_UPDATE).appendListener(this);
    events.getEventListenerGroup(EventType.POST_UPSERT).appendListener(this);
    events.getEventListenerGroup(EventType.POST_DELETE).appendListener(this);
  }

  void beforeSql(SharedSessionContractImplementor session, Changes changes) {
    Row row = current.get();
    if (row == null || row.session != null) {
      return;
    }
    row.session = session;
    NaturalIdAccess naturalIds = NaturalIdAccess.of(row.persister);
    if (session instanceof StatelessSession) {
      evictRow(session, row, changes);
      // A stateless session does not know what the natural id was.
      if (naturalIds != null
          && (row.kind == Kind.DELETE
              || (row.kind == Kind.UPDATE && row.persister.getNaturalIdMapping().isMutable()))) {
        changes.clear(naturalIds.cache());
      }
    } else if (naturalIds != null && row.deletedState != null) {
      Object values =
          row.persister.getNaturalIdMapping().extractNaturalIdFromEntityState(row.deletedState);
      EntityPersister root = row.persister.getRootEntityDescriptor().getEntityPersister();
      changes.evict(
          naturalIds.cache(), Keys.of(naturalIds.generateCacheKey(values, root, session)));
    }
  }

  @SuppressWarnings("removal") // Hibernate 7 still has it.
  private void evictRow(SharedSessionContractImplementor session, Row row, Changes changes) {
    for (Serializable table : row.persister.getQuerySpaces()) {
      changes.changeTable((String) table);
    }
    if (row.id == null || row.kind == Kind.INSERT) {
      return;
    }
    EntityAccess entities = EntityAccess.of(row.persister);
    if (entities != null) {
      changes.evict(entities.cache(), entities.keyOf(session, row.id));
    }
    for (CollectionPersister collection : cachedCollectionsOf(row.persister)) {
      CollectionAccess access = Objects.requireNonNull(CollectionAccess.of(collection));
      if (collection.getCollectionType().useLHSPrimaryKey()) {
        changes.evict(access.cache(), access.keyOf(session, row.id));
      } else {
        changes.clear(access.cache());
      }
    }
  }

  private List<CollectionPersister> cachedCollectionsOf(EntityPersister entity) {
    return cachedCollections.computeIfAbsent(
        entity.getEntityName(),
        name -> {
          List<CollectionPersister> found = new ArrayList<>();
          entity.getFactory().getMappingMetamodel().forEachCollectionDescriptor(found::add);
          found.removeIf(
              each ->
                  CollectionAccess.of(each) == null
                      || !each.getOwnerEntityPersister().isSubclassEntityName(name));
          return found;
        });
  }

  /** Never vetoes. */
  private boolean before(Row row) {
    current.set(row);
    return false;
  }

  private void after() {
    Row row = current.get();
    current.remove();
    SharedSessionContractImplementor session = row == null ? null : row.session;
    if (session != null) {
      regionLocks.passTo(session);
      if (session instanceof StatelessSession && !batches(session)) {
        TransactionState.of(session).written();
      }
    }
  }

  /** A batched statement may not have run yet. */
  private static boolean batches(SharedSessionContractImplementor session) {
    Integer size = session.getConfiguredJdbcBatchSize();
    return size != null && size > 1;
  }

  @Override
  public boolean onPreInsert(PreInsertEvent event) {
    return before(new Row(Kind.INSERT, event.getPersister(), event.getId()));
  }

  @Override
  public boolean onPreUpdate(PreUpdateEvent event) {
    return before(new Row(Kind.UPDATE, event.getPersister(), event.getId()));
  }

  @Override
  public boolean onPreUpsert(PreUpsertEvent event) {
    return before(new Row(Kind.UPDATE, event.getPersister(), event.getId()));
  }

  @Override
  public boolean onPreDelete(PreDeleteEvent event) {
    Row row = new Row(Kind.DELETE, event.getPersister(), event.getId());
    row.deletedState = event.getDeletedState();
    return before(row);
  }

  @Override
  public void onPostInsert(PostInsertEvent event) {
    after();
  }

  @Override
  public void onPostUpdate(PostUpdateEvent event) {
    after();
  }

  @Override
  public void onPostUpsert(PostUpsertEvent event) {
    after();
  }

  @Override
  public void onPostDelete(PostDeleteEvent event) {
    after();
  }

  @Override
  public boolean requiresPostCommitHandling(EntityPersister persister) {
    return false;
  }
}
