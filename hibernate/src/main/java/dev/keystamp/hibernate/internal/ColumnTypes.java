package dev.keystamp.hibernate.internal;

import java.io.Serializable;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.sql.results.jdbc.spi.JdbcValuesMetadata;
import org.hibernate.type.BasicType;
import org.hibernate.type.descriptor.java.JavaType;
import org.hibernate.type.spi.TypeConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * A native query's cached result starts with the types of its columns. Hibernate 7 compares them by
 * identity with its own, and those with a converter cannot be copied at all. So the type of a
 * mapped attribute is stored as the attribute's name, and each JVM puts its own instance back.
 */
final class ColumnTypes {
  /**
   * A result without its mapped types. Its name and components are part of the stored format.
   *
   * @param attributes by the index of the column
   */
  record Detached(Object result, Map<Integer, String> attributes) implements Serializable {}

  private static final PrivateField TYPES = new PrivateField("types");

  private final TypeConfiguration registries;
  private final Map<String, BasicType<?>> byName = new HashMap<>();
  private final IdentityHashMap<BasicType<?>, String> names = new IdentityHashMap<>();

  ColumnTypes(SessionFactoryImplementor factory) {
    registries = factory.getTypeConfiguration();
    factory
        .getMappingMetamodel()
        .forEachEntityDescriptor(
            entity -> {
              String owner = entity.getEntityName() + "#";
              add(owner, entity.getIdentifierMapping());
              entity.forEachAttributeMapping(each -> add(owner + each.getAttributeName(), each));
            });
    factory
        .getMappingMetamodel()
        .forEachCollectionDescriptor(
            each -> add(each.getRole(), each.getAttributeMapping().getElementDescriptor()));
  }

  private void add(String attribute, ModelPart part) {
    part.forEachJdbcType(
        (index, mapping) -> {
          if (mapping instanceof BasicType<?> type) {
            byName.put(attribute + "/" + index, type);
            names.putIfAbsent(type, attribute + "/" + index);
          }
        });
  }

  static boolean areIn(List<?> rows) {
    return typesIn(rows).length > 0;
  }

  private static @Nullable BasicType<?>[] typesIn(List<?> rows) {
    return !rows.isEmpty()
            && rows.get(0) instanceof JdbcValuesMetadata metadata
            && TYPES.get(metadata) instanceof BasicType<?>[] types
        ? types
        : new BasicType<?>[0];
  }

  /** Takes the mapped types out of rows that Hibernate has finished with. */
  Map<Integer, String> detach(List<?> rows) {
    @Nullable BasicType<?>[] types = typesIn(rows);
    Map<Integer, String> attributes = new HashMap<>();
    for (int i = 0; i < types.length; i++) {
      String name = names.get(types[i]);
      if (name != null) {
        attributes.put(i, name);
        types[i] = null;
      }
    }
    return attributes;
  }

  void attach(List<?> rows, Map<Integer, String> attributes) {
    @Nullable BasicType<?>[] types = typesIn(rows);
    for (int i = 0; i < types.length; i++) {
      BasicType<?> copy = types[i];
      types[i] = copy == null ? byName.get(attributes.get(i)) : registered(copy);
    }
  }

  /** The type of a column that no attribute maps, with this JVM's descriptor of its class. */
  private BasicType<?> registered(BasicType<?> copy) {
    JavaType<?> copied = copy.getJavaTypeDescriptor();
    JavaType<?> own = registries.getJavaTypeRegistry().findDescriptor(copied.getJavaType());
    return own == null
            || own == copied
            || own.getClass() != copied.getClass()
            || copy.getValueConverter() != null
        ? copy
        : registries.getBasicTypeRegistry().resolve(own, copy.getJdbcType());
  }
}
