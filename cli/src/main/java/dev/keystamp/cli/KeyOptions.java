package dev.keystamp.cli;

import static java.util.Objects.requireNonNull;

import dev.keystamp.cli.KeyForms.Choice;
import dev.keystamp.cli.KeyForms.Readings;
import dev.keystamp.spi.inspect.EntryState;
import dev.keystamp.spi.inspect.InspectedCache;
import dev.keystamp.spi.inspect.InspectedIndex;
import dev.keystamp.spi.inspect.StoredKey;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say what a typed key is. */
final class KeyOptions {
  static final String HELP =
      "%nA key is given as this command prints it (42L, 42i, '42', #com.shop.Id(...)) or as plain text (42, ada). Plain text means the one key in Redis that it fits; if it fits several, nothing is done.";
  static final String TYPES =
      "The key's type: auto (the default), printed, string, long, int or uuid.";

  @Option(
      names = {"-i", "--index"},
      paramLabel = "NAME",
      description = "Take the key as a key of this index.")
  @Nullable String index;

  @Option(
      names = {"-t", "--type"},
      paramLabel = "TYPE",
      description = TYPES)
  KeyForms.Type type = KeyForms.Type.AUTO;

  Readings read(InspectedCache cache, String typed) {
    return KeyForms.read(typed, type, cache::keyOf);
  }

  Readings read(InspectedIndex of, String typed) {
    return KeyForms.read(typed, type, of::keyOf);
  }

  static Choice choose(Readings readings, Map<StoredKey, EntryState> states) {
    return readings.choose(key -> requireNonNull(states.get(key)).counts());
  }

  static Choice choose(Readings readings, InspectedIndex of) {
    return readings.choose(key -> !of.entries(key, 1).isEmpty());
  }

  /** Removing by an index that the entries lack clears the cache, so an unknown name fails here. */
  static List<InspectedIndex> indexes(InspectedCache cache, String name) {
    List<InspectedIndex> found = cache.indexesNamed(name);
    if (found.isEmpty()) {
      throw new Failure(
          Exit.MISUSE,
          "Cache '%s' has no index '%s' that all its entries were written with. It has: %s"
              .formatted(
                  cache.name(),
                  name,
                  new TreeSet<>(cache.indexes().stream().map(InspectedIndex::name).toList())));
    }
    return found;
  }
}
