package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.follow.Dependency;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.model.relational.SqlStringGenerationContext;
import org.hibernate.mapping.Collection;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.DenormalizedTable;
import org.hibernate.mapping.IndexedCollection;
import org.hibernate.mapping.OneToMany;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.Property;
import org.hibernate.mapping.Selectable;
import org.hibernate.mapping.Table;
import org.hibernate.mapping.ToOne;
import org.hibernate.mapping.Value;
import org.hibernate.type.BasicType;
import org.hibernate.type.ComponentType;
import org.hibernate.type.CustomType;
import org.hibernate.type.EmbeddedComponentType;
import org.hibernate.type.EntityType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Which rows each role's entries are made from, for following the database. A key's columns are in
 * the order of its values in {@link Keys}. Where a row does not tell the key, its table clears.
 */
final class ModelTables {
  private final Metadata metadata;
  private final Supplier<SqlStringGenerationContext> naming;

  ModelTables(Metadata metadata, Supplier<SqlStringGenerationContext> naming) {
    this.metadata = metadata;
    this.naming = naming;
  }

  /** The tables of a hierarchy, with secondary ones, each keyed by the id. */
  List<Dependency> ofEntity(String role) {
    PersistentClass root = metadata.getEntityBinding(role);
    Set<Dependency> all = new LinkedHashSet<>();
    for (PersistentClass type : root.getSubclassClosure()) {
      type.getSynchronizedTables().forEach(table -> all.add(Dependency.clearedBy(table)));
      if (hasRows(type)) {
        all.add(keyedBy(type.getTable(), List.of(type.getKey()), root.getIdentifier()));
      }
      type.getJoins()
          .forEach(
              join ->
                  all.add(keyedBy(join.getTable(), List.of(join.getKey()), root.getIdentifier())));
    }
    return List.copyOf(all);
  }

  List<Dependency> ofNaturalId(String role) {
    PersistentClass root = metadata.getEntityBinding(role);
    List<Value> parts =
        root.getProperties().stream()
            .filter(Property::isNaturalIdentifier)
            .map(Property::getValue)
            .toList();
    if (!root.getSynchronizedTables().isEmpty()
        || !parts.stream()
            .allMatch(part -> root.getTable().equals(part.getTable()) && isPlain(part.getType()))) {
      return clearing(ofEntity(role));
    }
    return copiesOf(root.getTable(), root).stream()
        .map(table -> keyedBy(table, parts, null))
        .toList();
  }

  /** The table with the key of the owner, and those that decide what is in it, or its order. */
  List<Dependency> ofCollection(String role) {
    Collection collection = metadata.getCollectionBinding(role);
    Value element = collection.getElement();
    PersistentClass target =
        element instanceof OneToMany elements
            ? elements.getAssociatedClass()
            : element instanceof ToOne reference
                ? metadata.getEntityBinding(reference.getReferencedEntityName())
                : null;
    Table home = collection.getKey().getTable();
    List<Table> tables =
        element instanceof OneToMany && target != null ? copiesOf(home, target) : List.of(home);
    Set<Dependency> all = new LinkedHashSet<>();
    tables.forEach(table -> all.add(keyedBy(table, List.of(collection.getKey()), null)));
    collection.getSynchronizedTables().forEach(table -> all.add(Dependency.clearedBy(table)));
    if (target != null && readsElements(collection, target)) {
      List<String> keyed = tables.stream().map(this::nameOf).toList();
      clearing(ofEntity(target.getRootClass().getEntityName())).stream()
          .filter(each -> !keyed.contains(each.table()))
          .forEach(all::add);
    }
    return List.copyOf(all);
  }

  /**
   * Whether something that Hibernate counts among a query's tables is one. If it is a union or a
   * subselect, the tables behind it are counted too.
   */
  boolean isTable(String space) {
    return !space.startsWith(QueryResults.AS_TABLE)
        && !(space.startsWith("(") && space.contains(" as clazz_ from "))
        && metadata.getEntityBindings().stream()
            .noneMatch(type -> !hasRows(type) && nameOf(type.getTable()).equals(space));
  }

  private static boolean readsElements(Collection collection, PersistentClass target) {
    return collection.isSorted()
        || (collection instanceof IndexedCollection indexed
            && (indexed.getIndex().hasFormula()
                || !collection.getKey().getTable().equals(indexed.getIndex().getTable())))
        || Stream.of(
                collection.getWhere(),
                collection.getOrderBy(),
                collection.getManyToManyWhere(),
                collection.getManyToManyOrdering(),
                target.getWhere())
            .anyMatch(sql -> sql != null && !sql.isBlank());
  }

  /** With a table for each class, every concrete class has its own copy of inherited columns. */
  private static List<Table> copiesOf(Table table, PersistentClass type) {
    Stream<Table> heirs =
        type.getSubclassClosure().stream()
            .map(PersistentClass::getTable)
            .filter(DenormalizedTable.class::isInstance);
    return Stream.concat(Stream.of(table), heirs)
        .filter(each -> !each.isAbstractUnionTable())
        .distinct()
        .toList();
  }

  /** A view or subselect that names its tables in {@code @Synchronize} is followed through them. */
  private static boolean hasRows(PersistentClass type) {
    Table table = type.getTable();
    boolean derived = table.isSubselect() || table.isView();
    return !table.isAbstractUnionTable() && !(derived && !type.getSynchronizedTables().isEmpty());
  }

  /** The id is what the key's values come from, if they are not the parts themselves. */
  private Dependency keyedBy(Table table, List<Value> parts, @Nullable Value id) {
    List<String> columns = new ArrayList<>();
    for (Value part : parts) {
      // This also puts a component's properties in their final order.
      if (!isPlain((id == null ? part : id).getType()) || part.hasFormula()) {
        return Dependency.clearedBy(nameOf(table));
      }
      for (Selectable each : part.getSelectables()) {
        columns.add(((Column) each).getQuotedName());
      }
    }
    return Dependency.keyedBy(nameOf(table), columns);
  }

  /** Whether a key holds what the columns hold, with no code of the application's in between. */
  private boolean isPlain(Type type) {
    if (type instanceof EntityType reference) {
      return reference.isReferenceToPrimaryKey()
          && isPlain(
              metadata
                  .getEntityBinding(reference.getAssociatedEntityName())
                  .getIdentifier()
                  .getType());
    } else if (type.getClass() == ComponentType.class || type instanceof EmbeddedComponentType) {
      return Stream.of(((ComponentType) type).getSubtypes()).allMatch(this::isPlain);
    }
    return type instanceof BasicType<?> basic
        && !(type instanceof CustomType)
        && basic.getValueConverter() == null;
  }

  private static List<Dependency> clearing(List<Dependency> dependencies) {
    return dependencies.stream()
        .map(each -> Dependency.clearedBy(each.table()))
        .distinct()
        .toList();
  }

  private String nameOf(Table table) {
    return table.getQualifiedName(naming.get());
  }
}
