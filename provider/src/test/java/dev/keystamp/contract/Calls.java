package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.resultOf;
import static dev.keystamp.contract.User.BY_EMAIL;
import static dev.keystamp.contract.User.BY_TEAM;

import dev.keystamp.Versioned;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.cache.Cache;
import javax.cache.integration.CompletionListenerFuture;
import javax.cache.processor.EntryProcessorResult;

/** Every operation of a cache. */
final class Calls {
  private static final long KEY = Call.KEY;
  private static final Set<Long> KEYS = Set.of(KEY);
  private static final User OLD = Call.OLD;
  private static final User NEW = Call.NEW;
  private static final User LOADED = Call.LOADED;

  private static final String READ = "COUNTED DECODES";
  private static final String ASIDE = READ + " HEEDS_ABSENCE";
  private static final String BLIND = "CHANGES CALLS_WRITER";
  private static final String CONDITIONAL = BLIND + " COUNTED WAITS";
  private static final String COMPARING = CONDITIONAL + " DECODES";

  static final List<Call> ALL =
      List.of(
          Call.of(
              "get",
              READ,
              on -> on.cache().get(KEY),
              gives(OLD, Call.Effect.ACCESS),
              gives(null, Call.Effect.READ_THROUGH)),
          Call.of(
              "getAll",
              READ,
              on -> on.cache().getAll(KEYS).get(KEY),
              gives(OLD, Call.Effect.ACCESS),
              gives(null, Call.Effect.READ_THROUGH)),
          Call.of(
              "getVersioned",
              READ,
              on -> valueOf(on.cache().getVersioned(KEY), on.version()),
              gives(OLD, Call.Effect.ACCESS),
              gives(null, Call.Effect.NONE)),
          Call.of(
              "containsKey",
              "",
              on -> on.cache().containsKey(KEY),
              gives(true, Call.Effect.NONE),
              gives(false, Call.Effect.NONE)),
          Call.of(
              "iterator",
              "COUNTS_HITS DECODES",
              on -> first(on.cache().iterator()),
              gives(OLD, Call.Effect.ACCESS),
              gives(null, Call.Effect.NONE)),
          Call.of(
              "getBy",
              READ + " NEEDS_INDEX",
              on -> on.cache().getBy(BY_EMAIL, OLD.email()),
              gives(OLD, Call.Effect.ACCESS),
              gives(null, Call.Effect.NONE)),
          Call.of(
              "getAllBy",
              "COUNTS_HITS DECODES NEEDS_INDEX",
              on -> on.cache().getAllBy(BY_TEAM, "core").get(KEY),
              gives(OLD, Call.Effect.ACCESS),
              gives(null, Call.Effect.NONE)),
          Call.of(
              "getOrLoad",
              ASIDE,
              on -> on.cache().getOrLoad(KEY, on.source()::load),
              gives(OLD, Call.Effect.ACCESS),
              gives(LOADED, Call.Effect.LOAD)),
          Call.of(
              "getOrLoad for a time",
              ASIDE + " OWN_LIFE",
              on -> on.cache().getOrLoad(KEY, Call.OWN_LIFE, on.source()::load),
              gives(OLD, Call.Effect.ACCESS),
              gives(LOADED, Call.Effect.LOAD)),
          Call.of(
              "getAllOrLoad",
              ASIDE,
              on -> on.cache().getAllOrLoad(KEYS, on.source()::loadAll).get(KEY),
              gives(OLD, Call.Effect.ACCESS),
              gives(LOADED, Call.Effect.LOAD)),
          Call.of(
              "getOrLoadBy",
              READ + " NEEDS_INDEX",
              on ->
                  on.cache()
                      .getOrLoadBy(BY_EMAIL, OLD.email(), email -> on.source().load(KEY), User::id),
              gives(OLD, Call.Effect.ACCESS),
              gives(LOADED, Call.Effect.LOAD)),
          Call.of(
              "loadAll",
              "DECODES",
              on -> loadAll(on.cache(), false),
              gives(null, Call.Effect.NONE),
              gives(null, Call.Effect.LOAD)),
          Call.of(
              "loadAll to replace",
              "",
              on -> loadAll(on.cache(), true),
              gives(null, Call.Effect.LOAD),
              gives(null, Call.Effect.LOAD)),
          Call.of(
              "put",
              BLIND,
              on -> nothing(() -> on.cache().put(KEY, NEW)),
              gives(null, Call.Effect.STORE),
              gives(null, Call.Effect.STORE)),
          Call.of(
              "put for a time",
              BLIND + " OWN_LIFE",
              on -> nothing(() -> on.cache().put(KEY, NEW, Call.OWN_LIFE)),
              gives(null, Call.Effect.STORE),
              gives(null, Call.Effect.STORE)),
          Call.of(
              "putAll",
              BLIND,
              on -> nothing(() -> on.cache().putAll(Map.of(KEY, NEW))),
              gives(null, Call.Effect.STORE),
              gives(null, Call.Effect.STORE)),
          Call.of(
              "putVersioned",
              BLIND,
              on -> on.cache().putVersioned(KEY, NEW) > on.version(),
              gives(true, Call.Effect.STORE),
              gives(true, Call.Effect.STORE)),
          Call.of(
              "putIfNewer",
              "CHANGES",
              on -> on.cache().putIfNewer(KEY, NEW, 1),
              gives(true, Call.Effect.STORE),
              gives(true, Call.Effect.STORE)),
          Call.of(
              "getAndPut",
              COMPARING,
              on -> on.cache().getAndPut(KEY, NEW),
              gives(OLD, Call.Effect.STORE),
              gives(null, Call.Effect.STORE)),
          Call.of(
              "putIfAbsent",
              COMPARING.replace("CHANGES ", ""),
              on -> on.cache().putIfAbsent(KEY, NEW),
              gives(false, Call.Effect.NONE),
              gives(true, Call.Effect.STORE)),
          Call.of(
              "replace",
              CONDITIONAL,
              on -> on.cache().replace(KEY, NEW),
              gives(true, Call.Effect.STORE),
              gives(false, Call.Effect.NONE)),
          Call.of(
              "getAndReplace",
              COMPARING,
              on -> on.cache().getAndReplace(KEY, NEW),
              gives(OLD, Call.Effect.STORE),
              gives(null, Call.Effect.NONE)),
          Call.of(
              "replace the same",
              COMPARING,
              on -> on.cache().replace(KEY, OLD, NEW),
              gives(true, Call.Effect.STORE),
              gives(false, Call.Effect.NONE)),
          Call.of(
              "replace another",
              COMPARING,
              on -> on.cache().replace(KEY, LOADED, NEW),
              gives(false, Call.Effect.ACCESS),
              gives(false, Call.Effect.NONE)),
          Call.of(
              "replaceIfVersion",
              CONDITIONAL,
              on -> on.cache().replaceIfVersion(KEY, on.version(), NEW),
              gives(true, Call.Effect.STORE),
              gives(false, Call.Effect.NONE)),
          Call.of(
              "replaceIfVersion too old",
              CONDITIONAL,
              on -> on.cache().replaceIfVersion(KEY, on.version() - 1, NEW),
              gives(false, Call.Effect.NONE),
              gives(false, Call.Effect.NONE)),
          Call.of(
              "remove",
              BLIND,
              on -> on.cache().remove(KEY),
              gives(true, Call.Effect.REMOVE),
              gives(false, Call.Effect.REMOVE)),
          Call.of(
              "removeAll of keys",
              BLIND,
              on -> nothing(() -> on.cache().removeAll(KEYS)),
              gives(null, Call.Effect.REMOVE),
              gives(null, Call.Effect.REMOVE)),
          Call.of(
              "getAndRemove",
              COMPARING,
              on -> on.cache().getAndRemove(KEY),
              gives(OLD, Call.Effect.REMOVE),
              gives(null, Call.Effect.REMOVE)),
          Call.of(
              "remove the same",
              COMPARING,
              on -> on.cache().remove(KEY, OLD),
              gives(true, Call.Effect.REMOVE),
              gives(false, Call.Effect.NONE)),
          Call.of(
              "remove another",
              COMPARING,
              on -> on.cache().remove(KEY, LOADED),
              gives(false, Call.Effect.ACCESS),
              gives(false, Call.Effect.NONE)),
          Call.of(
              "removeIfVersion",
              CONDITIONAL,
              on -> on.cache().removeIfVersion(KEY, on.version()),
              gives(true, Call.Effect.REMOVE),
              gives(false, Call.Effect.NONE)),
          Call.of(
              "removeIfVersion too old",
              CONDITIONAL,
              on -> on.cache().removeIfVersion(KEY, on.version() - 1),
              gives(false, Call.Effect.NONE),
              gives(false, Call.Effect.NONE)),
          Call.of(
              "removeIfNewer",
              "CHANGES",
              on -> on.cache().removeIfNewer(KEY, 1),
              gives(true, Call.Effect.REMOVE),
              gives(true, Call.Effect.REMOVE)),
          Call.of(
              "invalidate",
              "CHANGES",
              on -> nothing(() -> on.cache().invalidate(KEY)),
              gives(null, Call.Effect.REMOVE),
              gives(null, Call.Effect.REMOVE)),
          Call.of(
              "invalidateAll",
              "CHANGES",
              on -> nothing(() -> on.cache().invalidateAll(KEYS)),
              gives(null, Call.Effect.REMOVE),
              gives(null, Call.Effect.REMOVE)),
          Call.of(
              "removeAllBy",
              "CHANGES NEEDS_INDEX",
              on -> on.cache().removeAllBy(BY_TEAM, "core"),
              gives(1L, Call.Effect.REMOVE),
              gives(0L, Call.Effect.CLEAR)),
          Call.of(
              "removeAll",
              BLIND,
              on -> nothing(() -> on.cache().removeAll()),
              gives(null, Call.Effect.REMOVE),
              gives(null, Call.Effect.CLEAR)),
          Call.of(
              "clear",
              "CHANGES",
              on -> nothing(() -> on.cache().clear()),
              gives(null, Call.Effect.CLEAR),
              gives(null, Call.Effect.CLEAR)),
          Call.of(
              "invoke to look",
              READ + " WAITS",
              on -> on.cache().invoke(KEY, (it, none) -> it.exists()),
              gives(true, Call.Effect.NONE),
              gives(false, Call.Effect.NONE)),
          Call.of(
              "invoke to read",
              READ + " WAITS",
              on -> on.cache().invoke(KEY, (it, none) -> it.getValue()),
              gives(OLD, Call.Effect.ACCESS),
              gives(null, Call.Effect.READ_THROUGH)),
          Call.of(
              "invoke to set",
              COMPARING,
              on -> on.cache().invoke(KEY, Contract.setting(() -> NEW)),
              gives(null, Call.Effect.STORE),
              gives(null, Call.Effect.STORE)),
          Call.of(
              "invoke to remove",
              COMPARING,
              on -> on.cache().invoke(KEY, (it, none) -> nothing(it::remove)),
              gives(null, Call.Effect.REMOVE),
              gives(null, Call.Effect.REMOVE)),
          Call.of(
              "invokeAll",
              COMPARING,
              on -> resultsOf(on.cache().invokeAll(KEYS, Contract.setting(() -> NEW))),
              gives(List.of(), Call.Effect.STORE),
              gives(List.of(), Call.Effect.STORE)));

  private Calls() {}

  private static Call.Rule gives(Object result, Call.Effect effect) {
    return new Call.Rule(result, effect);
  }

  private static Object nothing(Runnable call) {
    call.run();
    return null;
  }

  private static Object valueOf(Versioned<User> found, long version) {
    return found == null || found.version() != version ? found : found.value();
  }

  private static Object first(Iterator<Cache.Entry<Long, User>> entries) {
    return entries.hasNext() ? entries.next().getValue() : null;
  }

  private static Object resultsOf(Map<Long, EntryProcessorResult<Object>> results) {
    return results.values().stream().map(EntryProcessorResult::get).toList();
  }

  private static Object loadAll(Cache<Long, User> cache, boolean replace) {
    CompletionListenerFuture done = new CompletionListenerFuture();
    cache.loadAll(KEYS, replace, done);
    return resultOf(done);
  }
}
