package dev.keystamp.spring.internal.boot;

import java.util.Locale;
import java.util.Map;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** When the starter steps in. */
public final class WhenWanted {
  private static final String TYPE = "spring.cache.type";

  private WhenWanted() {}

  /** The application has chosen no other cache for Spring. */
  public static final class SpringCaches extends SpringBootCondition {
    SpringCaches() {}

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata on) {
      return text(context.getEnvironment(), TYPE).isEmpty()
          ? ConditionOutcome.match(TYPE + " is not set")
          : ConditionOutcome.noMatch(TYPE + " is set");
    }
  }

  /**
   * Spring or Hibernate needs a manager. Boot's JCache support would take the bean for its own and
   * skip its settings, so there is none beside that.
   */
  public static final class Manager extends SpringBootCondition {
    Manager() {}

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata on) {
      Environment environment = context.getEnvironment();
      String type = text(environment, TYPE);
      Map<String, String> jpa =
          Binder.get(environment)
              .bind("spring.jpa.properties", Bindable.mapOf(String.class, String.class))
              .orElseGet(Map::of);
      return type.isEmpty()
              || (!type.equals("jcache")
                  && SecondLevelCache.of(jpa, context.getClassLoader()) != SecondLevelCache.OTHER)
          ? ConditionOutcome.match("Spring's or Hibernate's cache is left to Keystamp")
          : ConditionOutcome.noMatch(TYPE + " is set");
    }
  }

  private static String text(Environment environment, String key) {
    return environment.getProperty(key, "").strip().toLowerCase(Locale.ROOT);
  }
}
