package dev.keystamp.internal.engine.follow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.store.FeedRecords;
import dev.keystamp.spi.follow.Dependency;
import dev.keystamp.spi.follow.Dependency.Effect;
import dev.keystamp.spi.follow.FollowedCache;
import dev.keystamp.spi.follow.KeyPattern;
import dev.keystamp.spi.follow.Progress;
import dev.keystamp.spi.inspect.Finding;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Wishes and proofs as Redis holds them: lines of words, each of them URL-encoded. */
final class FeedTexts {
  private static final String CACHE = "cache";
  private static final String PATTERN = "keys";
  private static final String FINDING = "finding";

  private FeedTexts() {}

  /** Names a text by its content. */
  static String nameOf(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }

  /** Writes all but the time and the position. Equal content gives equal text. */
  static String cover(Progress progress) {
    Set<String> lines = new TreeSet<>();
    progress.caches().forEach((cache, mark) -> lines.add(line(cache, mark)));
    progress
        .patterns()
        .forEach(each -> lines.add(line(PATTERN, each.cache(), each.index(), each.template())));
    for (Finding each : progress.findings()) {
      lines.add(
          line(
              FINDING,
              each.check(),
              each.level(),
              each.message(),
              Objects.toString(each.advice(), "")));
    }
    return "cover\n" + String.join("\n", lines);
  }

  static String wish(Collection<FollowedCache> caches, Set<KeyPattern> patterns) {
    Map<FollowedCache, String> unmarked = new HashMap<>();
    caches.forEach(cache -> unmarked.put(cache, ""));
    return cover(new Progress(0, "", unmarked, patterns, List.of()));
  }

  /** Reads a cover or a wish. It passes over what only a later version understands. */
  static Progress parse(String cover) {
    Map<FollowedCache, String> caches = new HashMap<>();
    Set<KeyPattern> patterns = new HashSet<>();
    List<Finding> findings = new ArrayList<>();
    for (String line : cover.lines().toList()) {
      try {
        List<String> words = words(line);
        switch (words.get(0)) {
          case CACHE -> caches.put(cacheOf(words), words.get(1));
          case PATTERN -> patterns.add(new KeyPattern(words.get(1), words.get(2), words.get(3)));
          case FINDING ->
              findings.add(
                  new Finding(
                      words.get(1),
                      Finding.Level.valueOf(words.get(2)),
                      null,
                      words.get(3),
                      words.get(4)));
          default -> {}
        }
      } catch (IllegalArgumentException | IndexOutOfBoundsException expected) {
        // Such a cache is not vouched for, so it misses.
      }
    }
    return new Progress(0, "", caches, patterns, findings);
  }

  /** The script reads the first word. */
  static String proof(String coverName, Progress progress) {
    return line(coverName, progress.time(), progress.position());
  }

  static String coverNameIn(String proof) {
    return words(proof).get(0);
  }

  /** Joins a proof to the cover that it names. */
  static Progress progress(String proof, Progress cover) {
    List<String> words = words(proof);
    return new Progress(
        Long.parseLong(words.get(1)),
        words.get(2),
        cover.caches(),
        cover.patterns(),
        cover.findings());
  }

  /** What a state says that came with its cover. */
  static Progress progress(FeedRecords.FeedState state) {
    return coverNameIn(state.proof()).equals(nameOf(state.cover()))
        ? progress(state.proof(), parse(state.cover()))
        : Progress.NONE;
  }

  private static String line(FollowedCache cache, String mark) {
    List<Object> words =
        new ArrayList<>(
            List.of(
                CACHE,
                mark,
                cache.name(),
                cache.oneClock(),
                cache.fromModel(),
                cache.againAfter().toNanos()));
    for (Dependency each : cache.dependencies()) {
      words.addAll(List.of(each.table(), each.effect(), each.target(), each.columns().size()));
      words.addAll(each.columns());
    }
    return line(words.toArray());
  }

  private static FollowedCache cacheOf(List<String> words) {
    List<Dependency> dependencies = new ArrayList<>();
    for (int at = 6; at < words.size(); ) {
      int end = at + 4 + Integer.parseInt(words.get(at + 3));
      dependencies.add(
          new Dependency(
              words.get(at),
              Effect.valueOf(words.get(at + 1)),
              words.get(at + 2),
              words.subList(at + 4, end)));
      at = end;
    }
    return new FollowedCache(
        words.get(2),
        Boolean.parseBoolean(words.get(3)),
        Boolean.parseBoolean(words.get(4)),
        Duration.ofNanos(Long.parseLong(words.get(5))),
        dependencies);
  }

  private static String line(Object... words) {
    return Stream.of(words)
        .map(word -> URLEncoder.encode(word.toString(), UTF_8))
        .collect(Collectors.joining(" "));
  }

  private static List<String> words(String line) {
    return Stream.of(line.split(" ", -1)).map(word -> URLDecoder.decode(word, UTF_8)).toList();
  }
}
