package dev.keystamp.internal.engine.write;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.gateway.FillsInFlight;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Intent.Precondition;
import dev.keystamp.internal.engine.write.Step.Direct;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Read;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Runs callers' changes, each in the fewest round trips that keep it atomic. */
public final class Writes<K, V> {
  /** Of a bulk call, only this many entries are read or locked at a time. */
  private static final int CHUNK = 1024;

  private final boolean writesThrough;
  private final Gateway gateway;
  private final FillsInFlight fills;
  private final EntryCodec<K, V> codec;
  private final Expiry expiry;
  private final Statistics statistics;
  private final Commits<K, V> commits;
  private final LockedWrites<K, V> locked;

  public Writes(
      CacheDefinition<K, V> definition,
      Gateway gateway,
      FillsInFlight fills,
      EntryCodec<K, V> codec,
      Expiry expiry,
      Statistics statistics,
      Commits<K, V> commits,
      LockedWrites<K, V> locked) {
    this.writesThrough = definition.writeThrough() != null;
    this.gateway = gateway;
    this.fills = fills;
    this.codec = codec;
    this.expiry = expiry;
    this.statistics = statistics;
    this.commits = commits;
    this.locked = locked;
  }

  /** Makes one change. */
  public Outcome<V> apply(Intent<K, V> intent) {
    Edit<K, V> edit = editOf(intent);
    long start = statistics.start();
    tryWithoutLocks(List.of(edit), start);
    locked.finish(edit, start);
    return edit.outcome();
  }

  /** A change that has been to Redis once. */
  public interface Attempt<V> {
    /** Whether finishing it takes more round trips, and perhaps a wait for a lock. */
    boolean hasToWait();

    /** Returns its outcome, or throws its failure. */
    Outcome<V> finish();
  }

  /**
   * Sends several callers' changes of distinct keys at once, and waits for no lock. Each must be
   * one that {@link #redisCanDecide}, and that does not {@link #runsUserCode run the user's code}.
   */
  public List<Attempt<V>> attemptEach(List<Intent<K, V>> intents) {
    long start = statistics.start();
    List<Edit<K, V>> edits = editsOf(intents);
    tryWithoutLocks(edits, start);
    List<Attempt<V>> attempts = new ArrayList<>(edits.size());
    for (Edit<K, V> edit : edits) {
      attempts.add(
          new Attempt<V>() {
            @Override
            public boolean hasToWait() {
              return !edit.finished();
            }

            @Override
            public Outcome<V> finish() {
              locked.finish(edit, start);
              return edit.outcome();
            }
          });
    }
    return attempts;
  }

  /**
   * Makes changes of one kind. Nothing is written unless all keys and values can be encoded. After
   * that, all changes are tried before the first failure is thrown.
   */
  public void applyAll(List<Intent<K, V>> intents) {
    runAll(editsOf(intents), true).forEach(Edit::outcome);
  }

  /**
   * Runs processors, in as many round trips as one if their keys are free. The writer hears of each
   * change by itself.
   *
   * @return for each, what gives its outcome or throws its failure
   */
  public List<Supplier<Outcome<V>>> processAll(List<Intent<K, V>> intents) {
    return runAll(editsOf(intents), false).stream()
        .<Supplier<Outcome<V>>>map(edit -> edit::outcome)
        .toList();
  }

  /** Removes those of the entries that have the index key, and counts them. */
  public long removeListed(List<RedisKey> keys, byte[] indexKey) {
    Intent<K, V> removal = Intent.removeListed(indexKey);
    return runAll(
            keys.stream().map(key -> new Edit<>(removal, key, Encoded.NOTHING)).toList(), true)
        .stream()
        .filter(edit -> edit.outcome().effect() == Outcome.Effect.REMOVED)
        .count();
  }

  /** Whether a processor or a writer takes part in this change. */
  public boolean runsUserCode(Intent<K, V> intent) {
    return intent.processor != null || (writesThrough && intent.callsWriter);
  }

  /** Whether a change without those needs no read first. */
  public boolean redisCanDecide(Intent<K, V> intent) {
    boolean asksPolicy =
        intent.value != null
            && intent.life == Expiry.BY_POLICY
            && intent.condition != Precondition.NEWER
            && !expiry.predictable();
    return !asksPolicy && intent.condition != Precondition.EQUAL;
  }

  private List<Edit<K, V>> editsOf(List<Intent<K, V>> intents) {
    List<Edit<K, V>> edits = new ArrayList<>(intents.size());
    intents.forEach(intent -> edits.add(editOf(intent)));
    return edits;
  }

  private Edit<K, V> editOf(Intent<K, V> intent) {
    byte[] name = intent.name != null ? intent.name : codec.encodeKey(requireNonNull(intent.key));
    return new Edit<>(
        intent,
        codec.keyNamed(name),
        intent.encoded != null ? intent.encoded : intent.encode(codec));
  }

  private List<Edit<K, V>> runAll(List<Edit<K, V>> edits, boolean bulk) {
    for (int from = 0; from < edits.size(); from += CHUNK) {
      List<Edit<K, V>> some = edits.subList(from, Math.min(edits.size(), from + CHUNK));
      long start = statistics.start();
      tryWithoutLocks(some, start);
      locked.finish(some, bulk, start);
    }
    return edits;
  }

  /** The user's code may run only once, so an edit that has some is left as it is. */
  private void tryWithoutLocks(List<Edit<K, V>> edits, long start) {
    fills.await(edits, edit -> edit.key);
    if (edits.isEmpty() || runsUserCode(edits.get(0).intent)) {
      return;
    }
    List<Step<K, V>> steps = new ArrayList<>(edits.size());
    if (redisCanDecide(edits.get(0).intent)) {
      for (int i = 0; i < edits.size(); i++) {
        steps.add(new Direct<>(edits.get(i)));
      }
    } else {
      readAndDecide(edits, steps);
    }
    commits.commit(steps, null, start);
  }

  /** Adds a step for each edit whose entry could be read. */
  private void readAndDecide(List<Edit<K, V>> edits, List<Step<K, V>> steps) {
    List<Found> results =
        gateway.read(edits.stream().map(edit -> new Read(edit.key, 0, Life.KEEP)).toList());
    for (int i = 0; i < edits.size(); i++) {
      Edit<K, V> edit = edits.get(i);
      Found found = results.get(i);
      if (found.failure() == null) {
        steps.add(
            locked.decisions.decide(
                edit, found.state() == Found.State.LIVE ? found.envelope() : null, null));
      } else {
        edit.conclude(commits.conclusions.ofFailure(edit, found.failure()));
        commits.conclusions.oweFor(edit);
      }
    }
  }
}
