package dev.keystamp.spring.internal.advice;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.util.ObjectUtils;

/** The expressions of an annotation that names tags. */
record TagExpressions(List<Expression> expressions) {
  static TagExpressions of(String... texts) {
    return new TagExpressions(Arrays.stream(texts).map(MethodExpressions::parseRequired).toList());
  }

  /** Before the method has run, this leaves out the tags that need its result. */
  List<String> tags(Supplier<EvaluationContext> context) {
    Set<String> tags = new LinkedHashSet<>();
    for (Expression expression : expressions) {
      try {
        collect(expression.getValue(context.get()), tags);
      } catch (MethodExpressions.NeedsResult ignored) {
        // They are asked for again afterwards.
      }
    }
    return List.copyOf(tags);
  }

  /** As text, so that an {@code int} in one method and a {@code long} in another are one tag. */
  private static void collect(@Nullable Object found, Set<String> tags) {
    if (found instanceof Iterable<?> several) {
      several.forEach(one -> collect(one, tags));
    } else if (ObjectUtils.isArray(found)) {
      collect(Arrays.asList(ObjectUtils.toObjectArray(found)), tags);
    } else if (found instanceof Enum<?> constant) {
      tags.add(constant.name());
    } else if (found instanceof CharSequence || found instanceof Number || found instanceof UUID) {
      tags.add(found.toString());
    } else if (found != null) {
      throw new IllegalArgumentException(
          "A tag is text, a number, a UUID or an enum, not a " + found.getClass().getName());
    }
  }
}
