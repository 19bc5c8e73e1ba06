package dev.keystamp.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say what a typed key is. */
final class KeyOptions {
  static final String HELP =
      "%nA key is given as this command prints it (42L, 42i, '42', #com.shop.Id(...)) or as plain text (42, ada). Plain text means the one key in Redis that it fits; if it fits several, nothing is done.";

  @Option(
      names = {"-i", "--index"},
      paramLabel = "NAME",
      description = "Take the key as a key of this index.")
  @Nullable String index;

  @Option(
      names = {"-t", "--type"},
      paramLabel = "TYPE",
      description = "The key's type: auto (the default), printed, string, long, int or uuid.")
  KeyForms.Type type = KeyForms.Type.AUTO;

  KeyForms.Readings read(String typed) {
    return KeyForms.read(typed, type, key -> key);
  }
}
