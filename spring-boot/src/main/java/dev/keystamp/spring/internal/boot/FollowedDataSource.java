package dev.keystamp.spring.internal.boot;

import dev.keystamp.spi.SettingsLayer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import javax.cache.CacheException;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Makes {@code keystamp.follow.enabled} mean the application's own database. */
final class FollowedDataSource {
  private static final String FOLLOW = "keystamp.follow.";
  private static final String SOURCE = "spring.datasource.";

  private FollowedDataSource() {}

  /** Empty also without {@code keystamp-cdc}, since the follower is then another process. */
  static Optional<SettingsLayer> read(
      ConfigurableApplicationContext context, Predicate<String> isSet) {
    Environment environment = context.getEnvironment();
    if (!isSet.test(FOLLOW + "enabled")
        || !environment.getProperty(FOLLOW + "enabled", Boolean.class, true)
        || isSet.test(FOLLOW + "url")
        || !ClassUtils.isPresent("dev.keystamp.cdc.Standalone", context.getClassLoader())) {
      return Optional.empty();
    }
    Optional<Object> details =
        Getters.beansOf(
                context,
                "org.springframework.boot.autoconfigure.jdbc.JdbcConnectionDetails",
                "org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails")
            .stream()
            .findFirst();
    BinaryOperator<String> read =
        (getter, property) ->
            details
                .map(bean -> Getters.text(bean, getter))
                .orElseGet(() -> environment.getProperty(SOURCE + property, ""));
    String url = read.apply("getJdbcUrl", "url");
    if (url.isEmpty()) {
      throw new CacheException(
          "keystamp.follow.enabled finds no spring.datasource.url. Set keystamp.follow.url, .user and .password.");
    }
    Map<String, String> settings = new HashMap<>(Map.of(FOLLOW + "url", url));
    if (!isSet.test(FOLLOW + "user")) {
      settings.put(FOLLOW + "user", read.apply("getUsername", "username"));
      settings.put(FOLLOW + "password", read.apply("getPassword", "password"));
    }
    return Optional.of(SettingsLayer.ofProperties(settings, "the application's data source"));
  }
}
