package dev.keystamp.async;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.AsyncKeystampCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class ReactorTest extends AsyncFixture {
  record User(long id, String name) {}

  private final Repository repository = new Repository();
  private AsyncKeystampCache<Long, User> users;

  Mono<User> find(long id) {
    return Mono.fromCompletionStage(
        () -> users.getOrLoadAsync(id, key -> repository.findById(key).toFuture()));
  }

  Mono<Void> save(User user) {
    return repository.save(user).then(Mono.fromCompletionStage(() -> users.invalidate(user.id())));
  }

  @Test
  void cachesAReactiveRepository() {
    users = this.<User>cache().async();
    assertThat(find(7).blockOptional()).isEmpty();

    assertThat(save(new User(7, "Ada")).then(find(7)).block()).isEqualTo(new User(7, "Ada"));
    repository.rows.clear();
    assertThat(find(7).block()).isEqualTo(new User(7, "Ada"));

    assertThat(save(new User(7, "Grace")).then(find(7)).block()).isEqualTo(new User(7, "Grace"));
  }

  @Test
  void theManualQuotesThisFile() throws IOException {
    String section = Files.readString(Path.of("../docs/reference/async.md")).split("## Reactor")[1];
    String quoted = section.split("```java\n")[1].split("```")[0];

    assertThat(Files.readString(Path.of("src/test/java/dev/keystamp/async/ReactorTest.java")))
        .containsIgnoringWhitespaces(quoted);
  }

  private static final class Repository {
    final Map<Long, User> rows = new HashMap<>();

    Mono<User> findById(long id) {
      return Mono.fromSupplier(() -> rows.get(id));
    }

    Mono<Void> save(User user) {
      return Mono.fromRunnable(() -> rows.put(user.id(), user));
    }
  }
}
