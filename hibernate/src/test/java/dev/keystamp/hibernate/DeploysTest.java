package dev.keystamp.hibernate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.hibernate.Model.Account;
import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.Session;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two versions of an application, side by side on one database and one Redis. */
class DeploysTest {
  @RegisterExtension final RedisExtension<RedisServer> redis = RedisExtension.server();

  private final String database = App.newDatabase();

  /** The same class, mapped as it was before it had a colour. */
  static void withoutColour(Configuration configuration) {
    remap(configuration, "<transient name='colour'/>");
  }

  private static void remap(Configuration configuration, String attribute) {
    String xml =
        """
        <entity-mappings xmlns="https://jakarta.ee/xml/ns/persistence/orm" version="3.1">
          <entity class="%s" name="Item" access="FIELD"><attributes>%s</attributes></entity>
        </entity-mappings>
        """
            .formatted(Item.class.getName(), attribute);
    configuration.addInputStream(new ByteArrayInputStream(xml.getBytes(UTF_8)));
  }

  private App deploy(Consumer<Configuration> mapping) {
    return new App(
        database,
        Adapter.KEYSTAMP.properties(redis.url()),
        List.of(Item.class, Account.class),
        mapping);
  }

  @Test
  void aNewColumnIsAMissAndEachVersionInvalidatesTheOther() {
    try (App current = deploy(mapping -> {});
        App old = deploy(DeploysTest::withoutColour)) {
      long id = current.newItem();
      current.warm(App.stock(id));
      assertThat(old.sqlOf(() -> assertThat(old.read(App.stock(id))).isEqualTo(1))).hasSize(1);

      old.warm(App.stock(id));
      old.warm(App.queriedStock(id));
      current.setStock(id, 2);
      assertThat(old.read(App.stock(id))).isEqualTo(2);
      assertThat(old.read(App.queriedStock(id))).isEqualTo(2);

      current.warm(App.stock(id));
      current.warm(App.queriedStock(id));
      old.setStock(id, 3);
      assertThat(current.read(App.stock(id))).isEqualTo(3);
      assertThat(current.read(App.queriedStock(id))).isEqualTo(3);

      Account account = new Account();
      current.write(session -> session.persist(account));
      current.warm(session -> session.find(Account.class, account.id));
      assertThat(old.<Integer>hit(session -> session.find(Account.class, account.id).balance))
          .isEqualTo(1);
    }
  }

  @Test
  void aPropertyThatMovedToAnotherColumnIsAMiss() {
    try (App old = deploy(mapping -> {});
        App current =
            deploy(
                mapping -> remap(mapping, "<basic name='colour'><column name='hue'/></basic>"))) {
      long id = old.newItem();
      old.jdbc("update Item set hue = 'blue'");
      Function<Session, String> colour = session -> session.find(Item.class, id).colour;

      assertThat(old.warm(colour)).isEqualTo("red");
      assertThat(current.read(colour)).isEqualTo("blue");
    }
  }

  @Test
  void theApplicationsOwnSchemaLabelCountsToo() {
    try (App old = deploy(mapping -> {});
        App current = deploy(mapping -> mapping.setProperty("keystamp.defaults.schema", "v2"))) {
      long id = old.newItem();
      old.warm(App.stock(id));

      assertThat(current.sqlOf(() -> current.read(App.stock(id)))).hasSize(1);
    }
  }
}
