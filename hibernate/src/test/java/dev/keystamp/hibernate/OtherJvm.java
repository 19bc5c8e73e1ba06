package dev.keystamp.hibernate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.hibernate.Model.Author;
import dev.keystamp.hibernate.Model.Book;
import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.hibernate.Model.Kind;
import dev.keystamp.hibernate.Model.Plan;
import dev.keystamp.hibernate.Model.Rate;
import dev.keystamp.hibernate.Model.RateId;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.hibernate.Session;

/** The second application server. It takes commands as lines, and has no settings file. */
final class OtherJvm {
  static final List<Class<?>> ENTITIES =
      List.of(Item.class, Plan.class, Rate.class, Author.class, Book.class);

  private OtherJvm() {}

  /** Reads by every kind of key that holds an enum, whose hash differs between JVMs. */
  static List<Object> readByEnums(Session session) {
    return List.of(
        session.find(Plan.class, Kind.PAID).seats,
        session.find(Rate.class, new RateId("NZ", Kind.PAID)).amount,
        App.single(session, "select seats from Plan where kind = ?1", Kind.PAID),
        App.byEmail("1@example.org").apply(session).tags.size());
  }

  public static void main(String[] arguments) throws Exception {
    String redis = System.getProperty("keystamp.url");
    Map<Adapter, App> apps = new EnumMap<>(Adapter.class);
    for (Adapter adapter : Adapter.values()) {
      Map<String, Object> properties =
          adapter == Adapter.STOCK ? Map.of(Adapter.FACTORY, "jcache") : adapter.properties(redis);
      apps.put(
          adapter,
          new App(
              arguments[adapter.ordinal()],
              properties,
              ENTITIES,
              configuration -> configuration.setProperty("hibernate.hbm2ddl.auto", "none")));
    }
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] words = line.split(" ");
      App app = apps.get(Adapter.valueOf(words[1]));
      System.out.println(
          switch (words[0]) {
            case "hash" -> Kind.PAID.hashCode();
            case "hit" -> app.hit(OtherJvm::readByEnums);
            case "change" -> change(app);
            case "hang" -> commitAndHang(app, Long.parseLong(words[2]));
            default -> new Traffic(app, redis, Long.parseLong(words[2])).run(1).line();
          });
    }
  }

  private static String commitAndHang(App app, long id) {
    app.afterCommit.once(
        () -> {
          System.out.println("committed");
          new CompletableFuture<>().join();
        });
    app.setStock(id, 2);
    return "released";
  }

  private static String change(App app) {
    app.write(
        session -> {
          session.find(Plan.class, Kind.PAID).seats = 2;
          session.find(Rate.class, new RateId("NZ", Kind.PAID)).amount = 2;
          session.find(Author.class, 1L).tags.add("critic");
        });
    return "changed";
  }
}
