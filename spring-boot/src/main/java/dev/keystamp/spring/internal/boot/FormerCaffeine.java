package dev.keystamp.spring.internal.boot;

import static dev.keystamp.spring.internal.boot.FormerSettings.cannotTakeOver;

import com.github.benmanes.caffeine.cache.CacheLoader;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.CaffeineSpec;
import dev.keystamp.spring.internal.boot.FormerSettings.Life;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;

/** Reads what Boot would have made a {@code CaffeineCacheManager} from. */
final class FormerCaffeine {
  private static final String SPEC = "spring.cache.caffeine.spec";

  private FormerCaffeine() {}

  /** As in Boot, the property beats a specification bean, and that a builder. */
  static void read(ApplicationContext context, FormerSettings into) {
    String property =
        Binder.get(context.getEnvironment()).bind(SPEC, String.class).orElseGet(() -> "");
    CaffeineSpec spec =
        property.isBlank()
            ? context.getBeanProvider(CaffeineSpec.class).getIfUnique()
            : CaffeineSpec.parse(property);
    Caffeine<?, ?> builder =
        spec != null ? Caffeine.from(spec) : context.getBeanProvider(Caffeine.class).getIfUnique();
    if (builder == null) {
      return;
    }
    for (String loader : context.getBeanNamesForType(CacheLoader.class, false, false)) {
      throw cannotTakeOver(
          "Caffeine's CacheLoader '" + loader + "'", "Load in a @Cacheable method, and remove it");
    }
    // A builder has no getters, but describes itself.
    String described = builder.toString();
    if (described.matches(".*\\bexpiry\\b.*")) {
      throw cannotTakeOver(
          "Caffeine's expireAfter(...)",
          "Remove it, and put @CacheTtl(expression = ...) on the methods");
    }
    Life life =
        Life.ofNanos(nanos(described, "expireAfterWrite"), nanos(described, "expireAfterAccess"));
    into.set(null, life.settings(), property.isBlank() ? "the Caffeine bean" : SPEC);
  }

  private static OptionalLong nanos(String described, String name) {
    Matcher found = Pattern.compile(name + "=(\\d+)ns").matcher(described);
    return found.find() ? OptionalLong.of(Long.parseLong(found.group(1))) : OptionalLong.empty();
  }
}
