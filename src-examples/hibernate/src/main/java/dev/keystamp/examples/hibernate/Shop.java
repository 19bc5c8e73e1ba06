package dev.keystamp.examples.hibernate;

import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Persistence;
import java.util.function.Function;
import org.hibernate.SessionFactory;
import org.hibernate.jpa.HibernateHints;
import org.hibernate.stat.Statistics;

/**
 * One server changes prices, and another reads them from the cache without ever seeing an old one.
 */
public final class Shop {
  private Shop() {}

  /** Needs a Redis; {@code persistence.xml} has the settings. */
  public static void main(String[] arguments) {
    try (EntityManagerFactory office = Persistence.createEntityManagerFactory("shop");
        EntityManagerFactory till = Persistence.createEntityManagerFactory("shop")) {
      Product tea = new Product(1, 400);
      Function<EntityManager, ?> price = session -> session.find(Product.class, tea.id()).price();
      Function<EntityManager, ?> total =
          session ->
              session
                  .createQuery("select sum(price) from Product", Long.class)
                  .setHint(HibernateHints.HINT_CACHEABLE, true)
                  .getSingleResult();

      office.runInTransaction(session -> session.persist(tea));
      office.runInTransaction(session -> session.find(Product.class, tea.id()).reprice(450));
      show(till, "price after an update", price);
      show(till, "total", total);

      office.runInTransaction(
          session -> session.createQuery("update Product set price = price * 2").executeUpdate());
      show(till, "price after a bulk update", price);
      show(till, "total", total);
    }
  }

  private static void show(
      EntityManagerFactory server, String what, Function<EntityManager, ?> read) {
    Statistics statistics = server.unwrap(SessionFactory.class).getStatistics();
    statistics.clear();
    Object first = server.callInTransaction(read);
    for (int i = 1; i < 1000; i++) {
      server.callInTransaction(read);
    }
    System.out.printf(
        "%s: %s (1000 reads, %d from the database)%n",
        what, first, statistics.getPrepareStatementCount());
  }
}
