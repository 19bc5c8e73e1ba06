package dev.keystamp.spring.internal;

import java.util.Locale;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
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
      String regions = text(environment, "spring.jpa.properties." + HibernateSharing.FACTORY);
      return type.isEmpty() || (regions.contains("keystamp") && !type.equals("jcache"))
          ? ConditionOutcome.match("Spring's or Hibernate's cache is left to Keystamp")
          : ConditionOutcome.noMatch(TYPE + " is set");
    }
  }

  private static String text(Environment environment, String key) {
    return environment.getProperty(key, "").strip().toLowerCase(Locale.ROOT);
  }
}
