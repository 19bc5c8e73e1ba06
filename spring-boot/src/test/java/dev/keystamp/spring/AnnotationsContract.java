package dev.keystamp.spring;

import static dev.keystamp.spring.Apps.await;
import static dev.keystamp.spring.Apps.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What the annotations do, both through the starter and through Spring's JCache adapter. */
interface AnnotationsContract {
  Shop shop();

  /** The same service on another manager. */
  Shop other();

  @Test
  default void aResultIsSharedUntilItIsReplacedOrEvicted() {
    assertThat(shop().find(1L, () -> "first")).isEqualTo("first");
    assertThat(other().find(1L, () -> "ran")).isEqualTo("first");
    other().save(1L, "saved");
    assertThat(shop().find(1L, () -> "ran")).isEqualTo("saved");
    other().delete(1L);
    assertThat(shop().find(1L, () -> "second")).isEqualTo("second");
    other().deleteFirst(1L);
    assertThat(shop().find(1L, () -> "third")).isEqualTo("third");
  }

  @Test
  default void nullIsCached() throws Exception {
    assertThat(shop().<String>find(1L, () -> null)).isNull();
    assertThat(other().find(1L, () -> "ran")).isNull();
    assertThat(other().findOnce(1L, () -> "ran")).isNull();
    assertThat(shop().<String>findOnce(2L, () -> null)).isNull();
    assertThat(other().find(2L, () -> "ran")).isNull();
    assertThat(shop().findOptional(3L, Optional::empty)).isEmpty();
    assertThat(other().findOptional(3L, () -> Optional.of("ran"))).isEmpty();
  }

  @Test
  default void equalKeysAreOneEntry() {
    shop().find(new LinkedHashSet<>(List.of("a", "b")), () -> "first");
    assertThat(other().find(Set.of("b", "a"), () -> "ran")).isEqualTo("first");
  }

  @Test
  default void allEntriesEmptiesTheCache() {
    for (Runnable emptying : List.<Runnable>of(other()::deleteAll, other()::deleteAllFirst)) {
      shop().save(1L, "old");
      shop().save("two", "old");
      emptying.run();
      assertThat(shop().find(1L, () -> "new")).isEqualTo("new");
      assertThat(shop().find("two", () -> "new")).isEqualTo("new");
    }
  }

  @Test
  default void nestedCallsCacheEachLevel() throws Exception {
    shop().findOnce(1L, () -> shop().findOnce(2L, () -> shop().find(3L, () -> "c") + "b") + "a");
    shop().find(4L, () -> shop().find(5L, () -> "e") + "d");
    assertThat(List.of(1L, 2L, 3L, 4L, 5L))
        .extracting(id -> other().find(id, () -> "ran"))
        .containsExactly("cba", "cb", "c", "ed", "e");
  }

  @Test
  default void syncLoadsOnceAmongManagers() {
    AtomicInteger loads = new AtomicInteger();
    CompletableFuture<Void> loading = new CompletableFuture<>();
    CompletableFuture<String> row = new CompletableFuture<>();
    List<Future<String>> calls = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      Shop caller = i % 2 == 0 ? shop() : other();
      calls.add(
          inBackground(
              () ->
                  caller.findOnce(
                      1L,
                      () -> {
                        loads.incrementAndGet();
                        loading.complete(null);
                        return await(row);
                      })));
    }
    await(loading);
    assertThat(await(inBackground(() -> other().findOnce(2L, () -> "free")))).isEqualTo("free");
    row.complete("once");
    assertThat(calls).extracting(Apps::await).containsOnly("once");
    assertThat(loads).hasValue(1);
  }

  @Test
  default void aSyncMethodsExceptionArrivesAsItIs() throws Exception {
    for (Exception thrown : List.of(new IOException("checked"), new IllegalStateException("not"))) {
      assertThatThrownBy(
              () ->
                  shop()
                      .findOnce(
                          1L,
                          () -> {
                            throw thrown;
                          }))
          .isSameAs(thrown);
    }
    assertThat(other().findOnce(1L, () -> "next")).isEqualTo("next");
  }

  @Test
  default void jcacheAnnotationsWork() {
    assertThat(shop().result(1L, () -> "first")).isEqualTo("first");
    assertThat(other().result(1L, () -> "ran")).isEqualTo("first");
    other().store(1L, "stored");
    assertThat(shop().result(1L, () -> "ran")).isEqualTo("stored");
    other().remove(1L);
    assertThat(shop().result(1L, () -> null)).isNull();
    assertThat(other().result(1L, () -> "ran")).isNull();
    other().removeAll();
    assertThat(shop().result(1L, () -> "second")).isEqualTo("second");
  }

  @Test
  default void jcacheAnnotationsCacheAnException() {
    assertThatThrownBy(
            () ->
                shop()
                    .result(
                        1L,
                        () -> {
                          throw new ArithmeticException("cached");
                        }))
        .hasMessage("cached");
    assertThatThrownBy(() -> other().result(1L, () -> "ran"))
        .isInstanceOf(ArithmeticException.class)
        .hasMessage("cached");
  }
}
