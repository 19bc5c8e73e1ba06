package dev.keystamp.spring.internal.advice;

import static dev.keystamp.spring.internal.tx.Waiting.BLOCKING;
import static dev.keystamp.spring.internal.tx.Waiting.NON_BLOCKING;

import dev.keystamp.spring.internal.tx.JoinedTransaction;
import dev.keystamp.spring.internal.tx.ReactiveTransactions;
import dev.keystamp.spring.internal.tx.ThreadTransactions;
import dev.keystamp.spring.internal.tx.Waiting;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/**
 * A method that returns a publisher, or a Kotlin {@code suspend} function, which Spring's proxies
 * present as one. Each subscriber has a run of its own, which blocks no thread. Many values are
 * cached as a list.
 *
 * @param adapter null for a {@code suspend} function
 */
record ReactiveReturn(@Nullable ReactiveAdapter adapter, boolean many) implements ReturnKind {
  private static final String FLOW = "kotlinx.coroutines.flow.Flow";

  static @Nullable ReturnKind ofOrNull(Method method) {
    if (KotlinDetector.isSuspendingFunction(method)) {
      return new ReactiveReturn(
          null, new MethodParameter(method, -1).getParameterType().getName().equals(FLOW));
    }
    ReactiveAdapter adapter =
        ReactiveAdapterRegistry.getSharedInstance().getAdapter(method.getReturnType());
    return adapter == null ? null : new ReactiveReturn(adapter, adapter.isMultiValue());
  }

  static boolean isOnEventLoop() {
    return Schedulers.isInNonBlockingThread();
  }

  @Override
  public Class<?> valueType(Method method) {
    if (many) {
      return List.class;
    }
    ResolvableType returned = ResolvableType.forMethodReturnType(method);
    return (adapter == null ? returned : returned.getGeneric()).toClass();
  }

  private Flux<Object> toFlux(@Nullable Object returned) {
    if (returned == null) {
      return Flux.empty();
    }
    return Flux.from(adapter == null ? (Publisher<?>) returned : adapter.toPublisher(returned));
  }

  /** {@code Mono.from} would cancel at the value, before the steps that follow it. */
  private Object fromFlux(Flux<Object> values) {
    Publisher<Object> publisher = many ? values : values.singleOrEmpty();
    return adapter == null ? publisher : adapter.fromPublisher(publisher);
  }

  @Override
  public Object run(PlannedCall plan) {
    // A method that is sure to run is called at once, on its caller's thread, as without a cache.
    Flux<Object> assembled = plan.reads() ? null : toFlux(plan.proceed());
    return fromFlux(
        Flux.deferContextual(subscriber -> subscribe(plan, assembled, subscriber))
            .onErrorMap(ReturnKind::original));
  }

  private Flux<Object> subscribe(
      PlannedCall plan, @Nullable Flux<Object> assembled, ContextView subscriber) {
    JoinedTransaction reactive = ReactiveTransactions.current(subscriber);
    JoinedTransaction ofThread = reactive == null ? ThreadTransactions.current() : null;
    // The method may need the connection that is bound to this thread, which blocks anyway.
    Waiting waiting = ofThread == null ? NON_BLOCKING : BLOCKING;
    CachedCall call = new CachedCall(plan, reactive != null ? reactive : ofThread);
    if (ofThread != null) {
      call.leavesThread();
    }
    CompletableFuture<Boolean> begun =
        call.begin(() -> valueOf(toFlux(plan.proceed()).collectList().toFuture().join()), waiting);
    return Mono.fromFuture(begun, true)
        .flatMapMany(runs -> runs ? invoke(plan, call, assembled) : emit(call.answer(NON_BLOCKING)))
        .doOnCancel(
            () -> {
              var unused = begun.thenRun(call::cancelled);
            });
  }

  private Flux<Object> invoke(PlannedCall plan, CachedCall call, @Nullable Flux<Object> assembled) {
    plan.announce(call);
    Flux<Object> source =
        assembled != null ? assembled : Flux.defer(() -> toFlux(plan.proceed(call)));
    // A stream's values pass as they come, unless they have to be merged with cached ones.
    boolean streams = many && !(plan.reads() && plan.method().items != Items.WHOLE);
    boolean collects = !many || call.needsResult();
    List<Object> seen = new ArrayList<>();
    return source
        .doOnNext(
            value -> {
              if (collects) {
                seen.add(value);
              }
            })
        .filter(value -> streams)
        .materialize()
        .concatMap(
            signal -> {
              Throwable failure = signal.getThrowable();
              if (failure != null) {
                Flux<Object> expired = emit(call.failed(failure, NON_BLOCKING));
                return streams && !seen.isEmpty() ? expired.thenMany(Flux.error(failure)) : expired;
              }
              return signal.isOnComplete()
                  ? emit(call.succeeded(valueOf(seen), NON_BLOCKING)).filter(value -> !streams)
                  : Mono.justOrEmpty(signal.get());
            });
  }

  private @Nullable Object valueOf(List<Object> values) {
    if (many) {
      return values;
    }
    return values.isEmpty() ? null : values.get(0);
  }

  private Flux<Object> emit(CompletableFuture<@Nullable Object> value) {
    return Mono.fromFuture(value, true)
        .flatMapIterable(one -> many && one instanceof Iterable<?> all ? all : List.of(one));
  }

  @Override
  public @Nullable Object watch(@Nullable Object returned, Supplier<@Nullable CachedCall> call) {
    Flux<Object> source = toFlux(returned);
    return fromFlux(
        Flux.deferContextual(
            subscriber -> {
              CachedCall running = call.get();
              JoinedTransaction inner = ReactiveTransactions.current(subscriber);
              if (running == null || inner == null) {
                return source;
              }
              List<Object> seen = new ArrayList<>();
              Mono<Object> held =
                  Mono.defer(
                      () ->
                          Mono.fromFuture(
                                  running.returnedInside(inner, valueOf(seen), NON_BLOCKING), true)
                              .then(Mono.empty()));
              return (!many || running.needsResult() ? source.doOnNext(seen::add) : source)
                  .concatWith(held);
            }));
  }
}
