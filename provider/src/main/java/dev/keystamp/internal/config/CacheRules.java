package dev.keystamp.internal.config;

import dev.keystamp.internal.config.CacheSettings.OnOutage;
import dev.keystamp.internal.config.Selector.SelectorKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Works out each cache's settings. The most specific key wins, whatever its source; among equally
 * specific keys the later source does.
 */
final class CacheRules {
  private static final Logger LOG = LoggerFactory.getLogger(CacheRules.class);
  private static final String LOAD = ".load";

  private record CacheRule(Selector selector, int rank, Map<Setting, SettingValue> values) {}

  private final Map<Selector, List<CacheRule>> rules = new HashMap<>();
  private final Set<String> names = new TreeSet<>();

  /** Checks every cache that the sources describe. */
  CacheRules(List<SettingsSource> sources) {
    for (int i = 0; i < sources.size(); i++) {
      int rank = i;
      sources
          .get(rank)
          .groups()
          .forEach(
              (selector, values) ->
                  rules
                      .computeIfAbsent(selector, s -> new ArrayList<>())
                      .add(new CacheRule(selector, rank, values)));
    }
    for (Selector selector : rules.keySet()) {
      if (selector.kind() == SelectorKind.EXACT) {
        names.add(selector.text());
      }
      MergedSettings merged = merge(covering(selector));
      // A variable does not tell how its cache's name is spelt, so what it inherits is unknown.
      if (selector.kind() != SelectorKind.VARIABLE || !anyBoundsEntries()) {
        checkNear(merged);
      }
    }
  }

  CacheSettings resolve(String name, SettingsSource overrides) {
    warnOfLoadTtl(name);
    MergedSettings merged = merge(covering(new Selector(SelectorKind.EXACT, name)));
    apply(merged, overrides.general());
    checkNear(merged);
    return freeze(merged);
  }

  /** The rules for all of a selector's caches, the weakest first. */
  private List<CacheRule> covering(Selector selector) {
    List<Selector> wider = new ArrayList<>(List.of(Selector.ALL, selector));
    if (selector.kind() == SelectorKind.EXACT) {
      wider.add(new Selector(SelectorKind.VARIABLE, Selector.asVariable(selector.text())));
    }
    if (selector.kind() != SelectorKind.ALL) {
      rules.keySet().stream()
          .filter(s -> s.kind() == SelectorKind.PREFIX && selector.text().startsWith(s.text()))
          .forEach(wider::add);
    }
    return wider.stream()
        .distinct()
        .flatMap(this::rulesOf)
        .sorted(
            Comparator.comparingInt((CacheRule rule) -> rule.selector().specificity())
                .thenComparingInt(CacheRule::rank))
        .toList();
  }

  private Stream<CacheRule> rulesOf(Selector selector) {
    return rules.getOrDefault(selector, List.of()).stream();
  }

  private boolean anyBoundsEntries() {
    return rules.values().stream()
        .flatMap(List::stream)
        .anyMatch(rule -> rule.values().containsKey(Setting.NEAR_MAX_ENTRIES));
  }

  private void warnOfLoadTtl(String name) {
    if (name.endsWith(LOAD) && !names.contains(name)) {
      Selector stem =
          new Selector(SelectorKind.EXACT, name.substring(0, name.length() - LOAD.length()));
      if (rulesOf(stem).anyMatch(rule -> rule.values().containsKey(Setting.LOAD_TTL))) {
        String shown = Messages.printable(name);
        LOG.warn(
            "keystamp.cache.{}.ttl is the load.ttl of another cache. For this one, write keystamp.cache.[{}].ttl.",
            shown,
            shown);
      }
    }
  }

  private static MergedSettings merge(List<CacheRule> weakestFirst) {
    MergedSettings merged = new MergedSettings();
    weakestFirst.forEach(rule -> apply(merged, rule.values()));
    return merged;
  }

  private static void apply(MergedSettings merged, Map<Setting, SettingValue> values) {
    SettingValue ttl = values.get(Setting.TTL);
    SettingValue tti = values.get(Setting.TTI);
    if (tti != null && !Parsers.isNone(tti.text())) {
      if (ttl != null && !Parsers.isNone(ttl.text())) {
        throw tti.invalid("a cache has either ttl or tti, and there is also " + ttl);
      }
      merged.reset(Setting.TTL);
    } else if (ttl != null) {
      merged.reset(Setting.TTI);
    }
    merged.putAll(values);
  }

  private static void checkNear(MergedSettings merged) {
    if (!merged.isSet(Setting.NEAR_MAX_ENTRIES)
        && merged.get(Setting.NEAR_MAX_BYTES, Parsers::size) > 0) {
      throw merged
          .get(Setting.NEAR_MAX_BYTES)
          .invalid("it needs near.max-entries, which turns the near cache on");
    }
  }

  private static CacheSettings freeze(MergedSettings merged) {
    long nearEntries = merged.get(Setting.NEAR_MAX_ENTRIES, Parsers::count);
    return new CacheSettings(
        optional(merged, Setting.TTL),
        optional(merged, Setting.TTI),
        merged.get(Setting.TTL_JITTER, text -> Parsers.share(text, 50)),
        optional(merged, Setting.LOAD_TTL),
        merged.get(Setting.LOAD_ABSENT_TTL, Parsers::durationOrZero),
        merged.get(Setting.LOAD_WAIT, Parsers::durationOrZero),
        optional(merged, Setting.FRESH_FOR),
        merged.get(Setting.STALE_IF_ERROR, Parsers::durationOrZero),
        optional(merged, Setting.INVALIDATE_AGAIN_AFTER),
        merged.get(Setting.PUT_AFTER_MISS, "fill"::equalsIgnoreCase),
        merged.get(Setting.VERIFY, text -> Parsers.share(text, 100)),
        merged.get(Setting.LEASE_TIME, Parsers::deadline),
        merged.get(Setting.LEASE_WAIT, Parsers::deadline),
        merged.get(Setting.SCHEMA, text -> text),
        merged.get(Setting.ON_OUTAGE, text -> OnOutage.valueOf(text.toUpperCase(Locale.ROOT))),
        merged.get(Setting.AFTER_FAILOVER, "keep"::equalsIgnoreCase),
        FollowSettings.of(merged),
        merged.get(Setting.STATISTICS, Parsers::bool),
        merged.get(Setting.MANAGEMENT, Parsers::bool),
        nearEntries,
        nearEntries == 0 ? 0 : merged.get(Setting.NEAR_MAX_BYTES, Parsers::size),
        merged.get(Setting.NEAR_CONSISTENCY, "eventual"::equalsIgnoreCase),
        merged.get(Setting.COMPRESS_ABOVE, Parsers::threshold),
        merged.get(Setting.ALLOWED_CLASSES, Parsers::classes));
  }

  private static @Nullable Duration optional(MergedSettings merged, Setting setting) {
    return merged.get(setting, Parsers::durationOrNone).orElse(null);
  }
}
