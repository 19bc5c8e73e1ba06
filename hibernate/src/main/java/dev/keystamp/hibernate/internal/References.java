package dev.keystamp.hibernate.internal;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.cache.spi.entry.CacheEntry;
import org.hibernate.cache.spi.entry.CollectionCacheEntry;
import org.hibernate.engine.FetchTiming;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.CollectionClassification;
import org.hibernate.metamodel.MappingMetamodel;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.CollectionType;
import org.hibernate.type.CompositeType;
import org.hibernate.type.EntityType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/** Finds the cached entities and collections that Hibernate loads when it assembles an entry. */
@SuppressWarnings("removal") // Hibernate 7 still has these methods, and no others for a cached id.
final class References {
  record Target(Access access, Object key) {}

  /** Their entries have a key or id before each element. */
  private static final Set<CollectionClassification> PAIRED =
      Set.of(
          CollectionClassification.MAP,
          CollectionClassification.SORTED_MAP,
          CollectionClassification.ORDERED_MAP,
          CollectionClassification.ID_BAG);

  private References() {}

  /** Expects an entity's eager associations. */
  static void expectThoseOf(SharedSessionContractImplementor session, CacheEntry entry) {
    MappingMetamodel model = session.getFactory().getMappingMetamodel();
    EntityPersister persister = model.getEntityDescriptor(entry.getSubclass());
    Type[] types = persister.getPropertyTypes();
    Serializable[] state = entry.getDisassembledState();
    for (int i = 0; i < types.length; i++) {
      if (!types[i].isAssociationType()
          || persister.getAttributeMapping(i).getMappedFetchOptions().getTiming()
              != FetchTiming.IMMEDIATE) {
        continue;
      }
      if (types[i] instanceof EntityType type) {
        expectEntity(session, type, state[i]);
      } else if (types[i] instanceof CollectionType type) {
        CollectionPersister collection = model.getCollectionDescriptor(type.getRole());
        CollectionAccess access = CollectionAccess.of(collection);
        Object owner = assemble(session, collection.getKeyType(), state[i]);
        if (access != null && owner != null) {
          Access.ahead(session).expect(access, access.keyOf(session, owner));
        }
      }
    }
  }

  /** Expects and returns the elements of a collection's entry that the session does not have. */
  static List<Target> expectElementsOf(
      SharedSessionContractImplementor session, CollectionPersister persister, Object cached) {
    List<Target> targets = new ArrayList<>();
    if (persister.getElementType() instanceof EntityType type) {
      Object entry = persister.getCacheEntryStructure().destructure(cached, session.getFactory());
      Serializable[] state = ((CollectionCacheEntry) entry).getState();
      int step =
          PAIRED.contains(persister.getCollectionSemantics().getCollectionClassification()) ? 2 : 1;
      for (int i = step - 1; i < state.length; i += step) {
        expectEntity(session, type, state[i]).ifPresent(targets::add);
      }
    }
    return targets;
  }

  private static Optional<Target> expectEntity(
      SharedSessionContractImplementor session, EntityType type, @Nullable Serializable cachedId) {
    EntityPersister persister =
        session
            .getFactory()
            .getMappingMetamodel()
            .getEntityDescriptor(type.getAssociatedEntityName());
    EntityAccess access = EntityAccess.of(persister);
    if (access == null || !persister.canReadFromCache() || !type.isReferenceToPrimaryKey()) {
      return Optional.empty();
    }
    Object id = assemble(session, persister.getIdentifierType(), cachedId);
    if (id == null
        || session
            .getPersistenceContextInternal()
            .containsEntity(session.generateEntityKey(id, persister))) {
      return Optional.empty();
    }
    Target target = new Target(access, access.keyOf(session, id));
    Access.ahead(session).expect(access, target.key);
    return Optional.of(target);
  }

  /** Returns null if there is no id, or if assembling it would load something. */
  private static @Nullable Object assemble(
      SharedSessionContractImplementor session, Type idType, @Nullable Serializable cachedId) {
    return cachedId == null
            || LazyPropertyInitializer.UNFETCHED_PROPERTY.equals(cachedId)
            || !isPlain(idType)
        ? null
        : idType.assemble(cachedId, session, null);
  }

  private static boolean isPlain(Type type) {
    return !type.isAssociationType()
        && (!(type instanceof CompositeType parts)
            || Stream.of(parts.getSubtypes()).allMatch(References::isPlain));
  }
}
