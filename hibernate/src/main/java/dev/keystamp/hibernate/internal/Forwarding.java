package dev.keystamp.hibernate.internal;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Objects;
import org.hibernate.service.Service;
import org.hibernate.service.spi.ServiceRegistryImplementor;
import org.hibernate.service.spi.Stoppable;
import org.jspecify.annotations.Nullable;

/** Stands in front of Hibernate's services, whose methods differ between its versions. */
final class Forwarding {
  /** Runs around each call, and returns what the caller gets. */
  interface Advice {
    @Nullable Object around(Call call);
  }

  /** A call on its way to the target. */
  static final class Call {
    private final Object target;
    private final Method method;
    private final @Nullable Object[] arguments;

    private Call(Object target, Method method, @Nullable Object @Nullable [] arguments) {
      this.target = target;
      this.method = method;
      this.arguments = arguments == null ? new Object[0] : arguments;
    }

    Method method() {
      return method;
    }

    /** The first argument of this type. */
    <T> @Nullable T argument(Class<T> type) {
      for (Object argument : arguments) {
        if (type.isInstance(argument)) {
          return type.cast(argument);
        }
      }
      return null;
    }

    @Nullable Object proceed() {
      try {
        return method.invoke(target, arguments);
      } catch (InvocationTargetException e) {
        if (e.getCause() instanceof Error error) {
          throw error;
        }
        throw e.getCause() instanceof RuntimeException unchecked
            ? unchecked
            : new UndeclaredThrowableException(e.getCause());
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private Forwarding() {}

  static <T> T to(Object target, Class<T> type, Advice advice) {
    return proxy(target, type, new Class<?>[] {type}, advice);
  }

  /** Session factories that are built from now on get the service with this advice around it. */
  static <S extends Service> void replace(
      ServiceRegistryImplementor registry, Class<S> role, Advice advice) {
    S service = registry.requireService(role);
    Class<?>[] types =
        service instanceof Stoppable
            ? new Class<?>[] {role, Stoppable.class}
            : new Class<?>[] {role};
    Objects.requireNonNull(registry.locateServiceBinding(role))
        .setService(proxy(service, role, types, advice));
  }

  private static <T> T proxy(Object target, Class<T> type, Class<?>[] types, Advice advice) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            types,
            (proxy, method, arguments) -> advice.around(new Call(target, method, arguments))));
  }
}
