package dev.keystamp.cdc.internal.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.spi.follow.Feed;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of {@code keystamp.follow}, which a connector wants one by one.
 *
 * @param options those of the URL, without the login
 */
record Address(
    Product product,
    String host,
    String port,
    String database,
    String user,
    String password,
    Map<String, String> options) {
  private static final Pattern URL =
      Pattern.compile(
          "jdbc:(\\w+)://(\\[[^\\]]+]|[^:/,?@\\[]+)(?::(\\d{1,5}))?/([^?/]+)(?:\\?(.*))?");

  /** A kind of database, and the connector for it. */
  enum Product {
    POSTGRESQL("postgres", "postgresql.PostgresConnector", "org.postgresql.Driver", "5432"),
    MARIADB("mariadb", "mariadb.MariaDbConnector", "org.mariadb.jdbc.Driver", "3306"),
    MYSQL("mysql", "mysql.MySqlConnector", "com.mysql.cj.jdbc.Driver", "3306");

    final String artifact;
    final String connector;
    final String driver;
    final String port;

    Product(String artifact, String connector, String driver, String port) {
      this.artifact = "io.debezium:debezium-connector-" + artifact;
      this.connector = "io.debezium.connector." + connector;
      this.driver = driver;
      this.port = port;
    }

    /** Loads one of the connector's classes. */
    Class<?> load(String name) {
      try {
        return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
      } catch (ClassNotFoundException e) {
        throw new Obstacle(
            "The connector for keystamp.follow.url is not on the class path.",
            "Add %s, in the version of debezium-embedded.".formatted(artifact));
      }
    }
  }

  static Address of(Feed.Database database) {
    Matcher url = URL.matcher(database.url());
    if (!url.matches()) {
      throw malformed();
    }
    Product product = Product.valueOf(url.group(1).toUpperCase(Locale.ROOT));
    Map<String, String> options = new HashMap<>();
    for (String option : Objects.toString(url.group(5), "").split("&", -1)) {
      String[] sides = option.split("=", 2);
      options.put(sides[0], sides.length < 2 ? "true" : decode(sides[1], product));
    }
    options.remove("");
    String user = Objects.toString(options.remove("user"), "");
    String password = Objects.toString(options.remove("password"), "");
    return new Address(
        product,
        url.group(2),
        Objects.toString(url.group(3), product.port),
        decode(url.group(4), product),
        database.user().isEmpty() ? user : database.user(),
        database.password().isEmpty() ? password : database.password(),
        options);
  }

  /** MariaDB's driver takes a URL as it stands. */
  private static String decode(String text, Product product) {
    try {
      return product == Product.MARIADB ? text : URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
  }

  private static Obstacle malformed() {
    return new Obstacle(
        "keystamp.follow.url must name one host and a database.",
        "Write it as jdbc:postgresql://host:5432/database, with the address of the primary.");
  }

  /** The settings that lead a connector here. */
  Map<String, String> connectorSettings() {
    Map<String, String> settings = new HashMap<>();
    options.forEach((name, value) -> settings.put("driver." + name, value));
    settings.put("connector.class", product.load(product.connector).getName());
    settings.put("database.hostname", host);
    settings.put("database.port", port);
    settings.put("database.user", user);
    settings.put("database.password", password);
    return settings;
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
