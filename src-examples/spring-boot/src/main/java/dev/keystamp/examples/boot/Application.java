package dev.keystamp.examples.boot;

import dev.keystamp.KeystampConfiguration;
import dev.keystamp.spring.CacheDeclaration;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Reads a user between changes, and prints each query that the cache did not save. */
@SpringBootApplication
@EnableCaching
public class Application {

  /** Only a cache with an index needs declaring. */
  @Bean
  CacheDeclaration usersCache() {
    return new CacheDeclaration(
        "users", new KeystampConfiguration<Long, User>().addIndex(User.BY_TEAM));
  }

  /** Pass {@code --keystamp.url=redis://host:port} unless Redis is on this machine. */
  public static void main(String[] args) {
    try (ConfigurableApplicationContext context = SpringApplication.run(Application.class, args)) {
      Users users = context.getBean(Users.class);
      users.save(new User(1, "ada@example.org", "core"));
      System.out.println(users.find(1).orElseThrow());
      System.out.println(users.find(1).orElseThrow());

      users.renameTeam("core", "engine");
      System.out.println(users.find(1).orElseThrow());
    }
  }
}
