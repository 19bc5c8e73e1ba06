package dev.keystamp.hibernate;

import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderBy;
import jakarta.persistence.SecondaryTable;
import jakarta.persistence.Table;
import java.io.Serializable;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;

/** One of each mapping whose rows lead to keys in a way of its own. */
final class FollowedModel {
  static final List<Class<?>> ALL =
      List.of(
          Shop.class,
          Clerk.class,
          Slot.class,
          ColdSlot.class,
          Payment.class,
          Card.class,
          Cash.class);

  private FollowedModel() {}

  @Entity(name = "Shop")
  @SecondaryTable(name = "ShopNote")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  @NaturalIdCache
  static class Shop {
    @Id long id;

    @NaturalId(mutable = true)
    int code;

    @Column(table = "ShopNote")
    String note;

    @OneToMany(mappedBy = "shop")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<Clerk> clerks = new HashSet<>();

    @ManyToMany
    @jakarta.persistence.JoinTable(name = "Roster")
    @OrderBy("age")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<Clerk> roster = new LinkedHashSet<>();
  }

  @Entity(name = "Clerk")
  @Table(name = "`The Clerk`")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  @NaturalIdCache
  static class Clerk {
    @Id long id;
    int age;

    @NaturalId(mutable = true)
    @Convert(converter = Shifted.class)
    Integer badge;

    @ManyToOne(fetch = FetchType.LAZY)
    Shop shop;
  }

  /** The column never holds what the key does. */
  static class Shifted implements AttributeConverter<Integer, Integer> {
    @Override
    public Integer convertToDatabaseColumn(Integer value) {
      return value + 100;
    }

    @Override
    public Integer convertToEntityAttribute(Integer column) {
      return column - 100;
    }
  }

  /** Declared against the alphabet, by which Hibernate orders them. */
  @Embeddable
  record Place(int shelf, int aisle) implements Serializable {}

  @Entity(name = "Slot")
  @Inheritance(strategy = InheritanceType.JOINED)
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Slot {
    @EmbeddedId Place place;

    @ElementCollection
    @Column(nullable = false)
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<Integer> sizes = new HashSet<>();
  }

  @Entity(name = "ColdSlot")
  static class ColdSlot extends Slot {
    int degrees;
  }

  @Entity(name = "Payment")
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  abstract static class Payment {
    @Id UUID id;
    int cents;
  }

  @Entity(name = "Card")
  static class Card extends Payment {}

  @Entity(name = "Cash")
  static class Cash extends Payment {}
}
