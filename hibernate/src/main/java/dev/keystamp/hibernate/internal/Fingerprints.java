package dev.keystamp.hibernate.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.hibernate.Version;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.mapping.BasicValue;
import org.hibernate.mapping.Collection;
import org.hibernate.mapping.Component;
import org.hibernate.mapping.IndexedCollection;
import org.hibernate.mapping.OneToMany;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.Property;
import org.hibernate.mapping.Selectable;
import org.hibernate.mapping.ToOne;
import org.hibernate.mapping.Value;
import org.jspecify.annotations.Nullable;

/**
 * Digests of the mapping. Hibernate caches state as arrays without names, so no class in an entry
 * changes when a property is added, renamed or moved to another column.
 */
final class Fingerprints {
  private final Map<String, String> byRole = new TreeMap<>();
  private final String whole;

  Fingerprints(Metadata metadata, SessionFactoryOptions options) {
    List<?> layout =
        parts(
            Version.getVersionString().replaceFirst("^(\\d+\\.\\d+).*", "$1"),
            options.isStructuredCacheEntriesEnabled());
    for (PersistentClass entity : metadata.getEntityBindings()) {
      if (!entity.isInherited()) {
        List<String> hierarchy =
            entity.getSubclassClosure().stream().map(type -> digest(of(type))).sorted().toList();
        byRole.put(entity.getEntityName(), digest(parts(layout, hierarchy)));
      }
    }
    for (Collection collection : metadata.getCollectionBindings()) {
      byRole.put(collection.getRole(), digest(parts(layout, contentsOf(collection))));
    }
    whole = digest(parts(byRole, options.getQueryCacheLayout()));
  }

  /** Covers a collection, or a root entity with its subclasses. */
  String ofRole(String role) {
    return requireNonNull(byRole.get(role), role);
  }

  /** Covers everything, as a query can read anything. */
  String whole() {
    return whole;
  }

  private static List<?> of(PersistentClass entity) {
    return parts(
        entity.getEntityName(),
        entity.getWhere(),
        entity.getDiscriminatorValue(),
        entity.getQueryCacheLayout(),
        entity.getRootClass().isLazyPropertiesCacheable(),
        of(entity.getIdentifier()),
        of(entity.getPropertyClosure()));
  }

  private static List<?> contentsOf(Collection collection) {
    return parts(
        collection.getClass().getName(),
        collection.getWhere(),
        collection.getOrderBy(),
        collection.getManyToManyWhere(),
        collection.getManyToManyOrdering(),
        collection.getReferencedPropertyName(),
        collection.getQueryCacheLayout(),
        of(collection.getKey()),
        of(collection.getElement()),
        collection instanceof IndexedCollection indexed ? of(indexed.getIndex()) : null);
  }

  private static List<?> of(List<Property> properties) {
    return properties.stream()
        .map(
            each ->
                parts(
                    each.getName(), each.isLazy(), each.isNaturalIdentifier(), of(each.getValue())))
        .toList();
  }

  private static List<?> of(Value value) {
    if (value instanceof Collection collection) {
      return parts(collection.getRole());
    }
    if (value instanceof OneToMany elements) {
      return parts(elements.getReferencedEntityName(), elements.getAssociatedClass().getWhere());
    }
    // Resolving a component's type puts its properties in their final order.
    String type = value.getType().getReturnedClass().getName();
    List<Object> parts = new ArrayList<>(parts(value.getTable().getName(), type));
    value.getSelectables().stream().map(Selectable::getText).forEach(parts::add);
    if (value instanceof Component component) {
      parts.add(of(component.getProperties()));
    } else if (value instanceof ToOne target) {
      parts.add(parts(target.getReferencedEntityName(), target.getReferencedPropertyName()));
    } else if (value instanceof BasicValue basic) {
      parts.add(basic.resolve().getRelationalJavaType().getJavaTypeClass().getName());
    }
    return parts;
  }

  private static List<?> parts(@Nullable Object... parts) {
    return Arrays.stream(parts).map(String::valueOf).toList();
  }

  private static String digest(List<?> parts) {
    return UUID.nameUUIDFromBytes(parts.toString().getBytes(UTF_8)).toString();
  }
}
