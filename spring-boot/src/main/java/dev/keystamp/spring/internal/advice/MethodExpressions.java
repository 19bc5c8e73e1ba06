package dev.keystamp.spring.internal.advice;

import java.lang.reflect.Method;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.StringUtils;

/** Gives a method's expressions the variables that Spring's manual lists for caching. */
final class MethodExpressions {
  /** Stands for the result of a method that has not run. */
  static final Object NOT_YET = new Object();

  private static final SpelExpressionParser PARSER = new SpelExpressionParser();
  private static final ParameterNameDiscoverer NAMES = new DefaultParameterNameDiscoverer();

  /** Thrown where an expression reads {@code #result} before there is one. */
  static final class NeedsResult extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NeedsResult() {
      super(null, null, false, false);
    }
  }

  private final StandardEvaluationContext shared = new StandardEvaluationContext();
  private final Method method;
  private final Method implementation;
  private final Class<?> targetClass;

  MethodExpressions(Method method, Method implementation, Class<?> targetClass, BeanFactory beans) {
    this.method = method;
    this.implementation = implementation;
    this.targetClass = targetClass;
    shared.setBeanResolver(new BeanFactoryResolver(beans));
  }

  /** Null for an attribute that was left empty. */
  static @Nullable Expression parse(@Nullable String text) {
    return text != null && StringUtils.hasText(text) ? PARSER.parseExpression(text) : null;
  }

  static Expression parseRequired(String text) {
    return PARSER.parseExpression(text);
  }

  EvaluationContext context(
      Collection<? extends Cache> caches, Object target, Object[] args, @Nullable Object result) {
    boolean early = result == NOT_YET;
    MethodBasedEvaluationContext context =
        new MethodBasedEvaluationContext(
            new Root(caches, target, args), implementation, args, NAMES) {
          @Override
          public @Nullable Object lookupVariable(String name) {
            Object value = super.lookupVariable(name);
            if (early && value == null && name.equals("result")) {
              throw new NeedsResult();
            }
            return value;
          }
        };
    shared.applyDelegatesTo(context);
    if (!early) {
      context.setVariable("result", result);
    }
    return context;
  }

  /** An expression's {@code #root}. */
  public final class Root {
    private final Collection<? extends Cache> caches;
    private final Object target;
    private final Object[] args;

    private Root(Collection<? extends Cache> caches, Object target, Object[] args) {
      this.caches = caches;
      this.target = target;
      this.args = args;
    }

    public Collection<? extends Cache> getCaches() {
      return caches;
    }

    public Method getMethod() {
      return method;
    }

    public String getMethodName() {
      return method.getName();
    }

    public Object[] getArgs() {
      return args;
    }

    public Object getTarget() {
      return target;
    }

    public Class<?> getTargetClass() {
      return targetClass;
    }
  }
}
