package dev.keystamp.examples.hibernate;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

/** An entity needs nothing of Keystamp's. Its region's name selects its settings. */
@Entity
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE, region = "products")
public class Product {
  @Id private long id;
  private int price;

  /** For Hibernate. */
  protected Product() {}

  Product(long id, int price) {
    this.id = id;
    this.price = price;
  }

  long id() {
    return id;
  }

  int price() {
    return price;
  }

  void reprice(int newPrice) {
    price = newPrice;
  }
}
