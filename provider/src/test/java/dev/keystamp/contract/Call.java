package dev.keystamp.contract;

import dev.keystamp.KeystampCache;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;

/** One way to call a cache's method on key 7, and what it does with and without an entry. */
record Call(String name, Set<Trait> traits, Action action, Rule present, Rule absent) {
  static final long KEY = 7;
  static final User OLD = Contract.OLD;
  static final User NEW = Contract.NEW;
  static final User LOADED = User.of(KEY, Backend.LOADED);
  static final Duration OWN_LIFE = Duration.ofMinutes(50);

  /** What a call does to the entry. */
  enum Effect {
    NONE,
    ACCESS,
    STORE,
    REMOVE,
    LOAD,
    /** Loads, and returns the loaded value, only in a cache that reads through. */
    READ_THROUGH,
    /** Removes, and tells nobody. */
    CLEAR
  }

  enum Trait {
    /** It counts as a hit or a miss. */
    COUNTED,
    /** It counts only the entries that it finds. */
    COUNTS_HITS,
    /** It reads the value, so one that cannot be decoded is no entry to it. */
    DECODES,
    /** It means to change the entry. Nothing older may be read afterwards, even if it does not. */
    CHANGES,
    /** It depends on the entry, so it waits while a processor has that. */
    WAITS,
    CALLS_WRITER,
    OWN_LIFE,
    /** It heeds a remembered absence. */
    HEEDS_ABSENCE,
    NEEDS_INDEX
  }

  record Rule(Object result, Effect effect) {}

  /** A call's cache, the version of its entry, and the source to load from. */
  record On(KeystampCache<Long, User> cache, long version, Backend source) {}

  interface Action {
    Object run(On on);
  }

  boolean is(Trait trait) {
    return traits.contains(trait);
  }

  /** Builds a call whose name starts with that of its method. */
  static Call of(String name, String traits, Action action, Rule present, Rule absent) {
    Set<Trait> all = EnumSet.noneOf(Trait.class);
    Stream.of(traits.split(" ")).filter(s -> !s.isEmpty()).map(Trait::valueOf).forEach(all::add);
    return new Call(name, all, action, present, absent);
  }
}
