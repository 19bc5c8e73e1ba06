package dev.keystamp.hibernate;

import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Version;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;

/** The entities of the tests' application. */
final class Model {
  static final List<Class<?>> ALL =
      List.of(
          Item.class,
          Account.class,
          Visit.class,
          Plan.class,
          Rate.class,
          Author.class,
          Book.class,
          Country.class,
          Flag.class,
          Digest.class,
          Price.class,
          Animal.class,
          Dog.class);

  private Model() {}

  @Entity(name = "Item")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Item {
    @Id long id;
    String colour = "red";
    int stock;

    Item() {}

    Item(long id, int stock) {
      this.id = id;
      this.stock = stock;
    }
  }

  @Entity(name = "Account")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Account {
    @Id long id;
    @Version int version;
    int balance = 1;

    @Convert(converter = Money.Cents.class)
    Money overdraft = new Money(500);
  }

  record Money(long cents) implements Serializable {
    public static class Cents implements AttributeConverter<Money, Long> {
      @Override
      public Long convertToDatabaseColumn(Money money) {
        return money.cents;
      }

      @Override
      public Money convertToEntityAttribute(Long cents) {
        return new Money(cents);
      }
    }
  }

  /** Not cached, so a write reaches the cache only as a change of its table. */
  @Entity(name = "Visit")
  static class Visit {
    @Id long id;
    int pages = 1;
  }

  enum Kind {
    FREE,
    PAID
  }

  @Entity(name = "Plan")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE, region = "tariffs")
  static class Plan {
    @Id
    @Enumerated(EnumType.STRING)
    Kind kind = Kind.PAID;

    int seats = 1;
  }

  @Embeddable
  record RateId(String country, @Enumerated(EnumType.STRING) Kind kind) implements Serializable {}

  @Entity(name = "Rate")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE, region = "tariffs")
  static class Rate {
    @EmbeddedId RateId id = new RateId("NZ", Kind.PAID);
    int amount = 1;
  }

  @Entity(name = "Author")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  @NaturalIdCache
  static class Author {
    @Id long id;

    @NaturalId(mutable = true)
    String email;

    @NaturalId(mutable = true)
    @Enumerated(EnumType.STRING)
    Kind kind = Kind.FREE;

    @Column(unique = true)
    String code;

    @ElementCollection
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<String> tags = new HashSet<>();

    @OneToMany
    @JoinColumn(name = "editor_code", referencedColumnName = "code")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<Book> edited = new HashSet<>();

    @OneToMany(mappedBy = "author")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<Book> written = new HashSet<>();

    Author() {}

    Author(long id) {
      this.id = id;
      email = id + "@example.org";
      code = "c" + id;
      tags.add("poet");
    }
  }

  @Entity(name = "Book")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Book {
    @Id long id;

    @ManyToOne(fetch = FetchType.LAZY)
    Author author;

    Book() {}

    Book(long id, Author author) {
      this.id = id;
      this.author = author;
    }
  }

  @Entity(name = "Country")
  @Cache(usage = CacheConcurrencyStrategy.READ_ONLY)
  static class Country {
    @Id String code;
    String capital = "Wellington";
  }

  @Entity(name = "Flag")
  @Cache(usage = CacheConcurrencyStrategy.NONSTRICT_READ_WRITE)
  static class Flag {
    @Id long id;
    int level = 1;
  }

  @Entity(name = "Digest")
  @Cache(usage = CacheConcurrencyStrategy.TRANSACTIONAL)
  static class Digest {
    @Id byte[] id = {1, 2, 3};
    int uses = 1;
  }

  @Entity(name = "Price")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Price {
    @Id BigDecimal id = new BigDecimal("1.50");
    int uses = 1;
  }

  @Entity(name = "Reading")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Reading {
    @Id OffsetDateTime taken;
    int degrees = 1;
  }

  @Entity(name = "Animal")
  @Inheritance
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Animal {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;
  }

  @Entity(name = "Dog")
  static class Dog extends Animal {
    String breed = "collie";
  }
}
