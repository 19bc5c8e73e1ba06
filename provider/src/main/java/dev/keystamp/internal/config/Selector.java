package dev.keystamp.internal.config;

import java.util.Locale;

/** The caches that a key applies to. */
record Selector(SelectorKind kind, String text) {
  /** Every cache; also stands for the manager in a manager's keys. */
  static final Selector ALL = new Selector(SelectorKind.ALL, "");

  enum SelectorKind {
    ALL,
    PREFIX,
    EXACT,
    /** An exact name as an environment variable spells it, without case or punctuation. */
    VARIABLE
  }

  /** A name as it appears in an environment variable. */
  static String asVariable(String name) {
    return name.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
  }

  /** Of two selectors that match a cache, the one with the higher number wins. */
  int specificity() {
    return switch (kind) {
      case ALL -> -1;
      case PREFIX -> text.length();
      case EXACT, VARIABLE -> Integer.MAX_VALUE;
    };
  }
}
