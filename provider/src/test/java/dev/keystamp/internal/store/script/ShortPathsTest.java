package dev.keystamp.internal.store.script;

import static dev.keystamp.internal.store.script.BarePartition.SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Channel;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Envelope.Body;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.layout.Role;
import dev.keystamp.internal.store.op.ClearOps.Clear;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.HoldOps.EndHold;
import dev.keystamp.internal.store.op.HoldOps.Hold;
import dev.keystamp.internal.store.op.LoadOps.BeginLoad;
import dev.keystamp.internal.store.op.LoadOps.Fill;
import dev.keystamp.internal.store.op.LoadOps.FillSince;
import dev.keystamp.internal.store.op.LockOps.Lock;
import dev.keystamp.internal.store.op.LockOps.Release;
import dev.keystamp.internal.store.op.LockOps.WriteLocked;
import dev.keystamp.internal.store.op.MemberOps.Join;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Routine;
import dev.keystamp.internal.store.op.TouchOps.Touch;
import dev.keystamp.internal.store.op.WriteOps.Condition;
import dev.keystamp.internal.store.op.WriteOps.Write;
import dev.keystamp.internal.store.op.WriteOps.WriteIf;
import dev.keystamp.internal.store.op.WriteOps.WriteIfNewer;
import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

/**
 * Runs the same random batches with the short paths in one database, and by the full rules in
 * another, under one made-up clock. Replies and stored bytes must be equal.
 */
@ParameterizedClass(name = "schema {0}, journal {1}, near caches {2}")
@CsvSource({
  "0, false, false",
  "7, false, false",
  "0, true, false",
  "0, false, true",
  "7, true, true"
})
class ShortPathsTest {
  private static final long HOUR = 3_600_000;
  private static final byte[] INDEX_KEY = Bytes.of("u:n:a");

  private static final List<byte[]> INDEX_KEYS =
      List.of(Bytes.of("u:m:b"), INDEX_KEY, Bytes.of("g:t:c"));

  @RegisterExtension static final RedisExtension<RedisServer> REDIS = RedisExtension.server();

  @AutoClose private final BarePartition bare;

  private final int schema;
  private final boolean journalled;
  private final boolean near;
  private final Partition partition;
  private final List<RedisKey> keys;
  private final Map<RedisKey, Long> stamps = new HashMap<>();
  private final Map<RedisKey, Op> last = new HashMap<>();
  private final Random random = new Random(20270101);
  private long now = 1_800_000_000_000_000L;

  ShortPathsTest(int schema, boolean journalled, boolean near) {
    this.schema = schema;
    this.journalled = journalled;
    this.near = near;
    bare = new BarePartition(REDIS.url(), schema, Duration.ofDays(36_500));
    partition = bare.partition;
    keys = Stream.of("a", "b", "c").map(name -> partition.entry(Bytes.of(name))).toList();
  }

  @Test
  void theShortPathsDoToTheByteWhatTheRulesDo() {
    String write =
        replaced(
            LuaAssembly.assemble("write", List.of(Routine.Part.values())), "'PUBLISH'", "'APPEND'");
    String read = LuaAssembly.assemble("read", List.of());
    try (Jedis quick = REDIS.get().client();
        Jedis full = REDIS.get().client()) {
      full.flushAll();
      full.select(1);
      String counting =
          replaced(
              write,
              "if n > count then",
              "call('HINCRBY', 'taken', 'first ' .. name, 1) if n > count then");
      counting =
          replaced(
              counting,
              "shown = shows and status",
              "call('HINCRBY', 'taken', name, status and 1 or 0) shown = shows and status");
      String byRules =
          replaced(
              replaced(write, "if short_path and", "if false and"), "if quiet and", "if false and");
      String readByRules = replaced(read, "and is_plainly_live(", "and false and is_plainly_live(");

      for (int batch = 0; batch < 1500; batch++) {
        // Now and then the leases run out.
        now += random.nextInt(25) == 0 ? 1001 * HOUR : 1 + random.nextInt(20_000);
        if (random.nextInt(4) == 0) {
          byte[] evicted = keys.get(random.nextInt(keys.size())).bytes().array();
          quick.del(evicted);
          full.del(evicted);
        }
        Content same = anyContent();
        Supplier<Op> each =
            switch (random.nextInt(10)) {
              case 0, 1 -> () -> new Write(keys.get(random.nextInt(keys.size())), same, false);
              case 2 -> () -> nextUnderLock(keys.get(random.nextInt(keys.size())), same);
              default -> this::anyOp;
            };
        List<Op> ops = Stream.generate(each).limit(1 + random.nextInt(3)).toList();
        Batcher<Op, Reply> writer = ScriptedPartition.batcherOf(ops.get(0));
        Command command = writer.command(ops, SERVER);
        List<Reply> expected = writer.results(ops, run(full, byRules, command), SERVER);
        List<Reply> actual = writer.results(ops, run(quick, counting, command), SERVER);

        assertThat(actual.stream().map(ShortPathsTest::describe))
            .as("%s", ops)
            .containsExactlyElementsOf(expected.stream().map(ShortPathsTest::describe).toList());
        assertThat(stored(quick)).as("%s", ops).isEqualTo(stored(full));
        for (int i = 0; i < ops.size(); i++) {
          if (ops.get(i) instanceof Op.OnKey op && expected.get(i).applied()) {
            stamps.put(op.key(), expected.get(i).stamp());
            last.put(op.key(), op);
          }
        }
        List<String> found = found(full, readByRules, false);
        assertThat(found(quick, read, false)).isEqualTo(found);
        List<String> plainly = found(quick, read, true);
        for (int i = 0; i < plainly.size(); i++) {
          assertThat(plainly.get(i)).matches("UNCHECKED.*|" + found.get(i));
        }
      }
      Map<String, String> taken = quick.hgetAll("taken");
      if (!journalled) {
        assertThat(taken).containsKeys("first write", "first lock", "first write_locked");
      }

      assertThat(taken)
          .hasSizeGreaterThanOrEqualTo(journalled ? 12 : 11)
          .allSatisfy((path, times) -> assertThat(times).as(path).isNotEqualTo("0"));
    }
  }

  private Op nextUnderLock(RedisKey key, Content content) {
    return last.remove(key) instanceof Lock
        ? new WriteLocked(key, content, stamps.get(key), now + 1, false)
        : new Lock(key, HOUR);
  }

  private Op anyOp() {
    RedisKey key = keys.get(random.nextInt(keys.size()));
    long stamp = random.nextInt(8) == 0 ? 5 : stamps.getOrDefault(key, 0L);
    boolean shows = random.nextBoolean();
    Op before = random.nextInt(3) == 0 ? null : last.remove(key);
    if (before instanceof Lock) {
      return shows
          ? new WriteLocked(key, anyContent(), stamp, now + 1, random.nextInt(5) == 0)
          : new Release(key, stamp, Life.KEEP);
    } else if (before instanceof BeginLoad) {
      return new Fill(key, anyContent(), stamp, shows);
    } else if (before instanceof Hold) {
      return new EndHold(key, anyContent(), stamp);
    }
    if (journalled && random.nextInt(3) == 0) {
      long began = now - random.nextInt(200_000);
      return switch (random.nextInt(8)) {
        case 0, 1 -> new Hold(key, HOUR, shows);
        case 2 -> new EndHold(key, anyContent(), stamp);
        default -> new FillSince(key, anyContent(), began, random.nextBoolean(), shows);
      };
    }
    if (near && random.nextInt(50) == 0) {
      int role = random.nextInt(6) == 0 ? Role.LISTENER : Role.NEAR;
      return new Join(partition, 1 + random.nextInt(3), role, 1000);
    }
    int kind = random.nextInt(100);
    if (kind < 35) {
      return new Write(key, anyContent(), shows);
    } else if (kind < 55) {
      return new WriteIf(key, anyContent(), Condition.values()[random.nextInt(4)], stamp, shows);
    } else if (kind < 67) {
      return new Lock(key, HOUR);
    } else if (kind < 71) {
      return new WriteLocked(key, anyContent(), stamp, now + 1, random.nextInt(5) == 0);
    } else if (kind < 75) {
      return new Release(key, stamp, shows ? Life.KEEP : 3 * HOUR);
    } else if (kind < 82) {
      return new Touch(key, stamp, random.nextInt(3) * HOUR);
    } else if (kind < 94) {
      return new BeginLoad(key, true, HOUR, stamp, false, true);
    } else if (kind < 98) {
      return new Fill(key, anyContent(), stamp, shows);
    }
    return kind < 99
        ? new Clear(partition, false)
        : new WriteIfNewer(key, anyContent(), now, shows);
  }

  private Content anyContent() {
    byte[] value = Bytes.of("v" + random.nextInt(1000));
    long life = random.nextBoolean() ? Life.ETERNAL : 2 * HOUR;
    long updateLife = random.nextBoolean() ? life : Life.KEEP;
    return switch (random.nextInt(20)) {
      case 0, 5, 6, 7, 8 -> {
        List<byte[]> indexKeys = INDEX_KEYS.subList(random.nextInt(2), 2 + random.nextInt(8) / 7);
        yield new Content(Envelope.body(schema, 0, indexKeys, value), indexKeys, life, updateLife);
      }
      case 1 -> new Content(Envelope.body(9, 0, List.of(), value), List.of(), life);
      case 2, 3, 4 -> Content.NONE;
      case 9 -> new Content(Body.ABSENT, List.of(), life);
      case 10 -> new Content(Envelope.body(schema, 5, List.of(), value), List.of(), life);
      default ->
          new Content(Envelope.body(schema, 0, List.of(), value), List.of(), life, updateLife);
    };
  }

  private List<String> found(Jedis redis, String script, boolean plain) {
    List<Read> reads = new ArrayList<>();
    keys.forEach(key -> reads.add(new Read(key, 0, Life.KEEP)));
    if (!plain) {
      reads.add(new Read(partition.bookkeepingKey(INDEX_KEY), Read.LOOK_UP, Life.KEEP));
    }
    Batcher<Read, Found> reader = ScriptedPartition.batcherOf(reads.get(0), plain);
    return reader.results(reads, run(redis, script, reader.command(reads, SERVER)), SERVER).stream()
        .map(each -> each.state() + hex(each.envelope()))
        .toList();
  }

  private Object run(Jedis redis, String script, Command command) {
    if (command instanceof Command.Plain plain) {
      return redis.mget(plain.words().stream().skip(1).toArray(byte[][]::new));
    }
    Command.Eval eval = (Command.Eval) command;
    List<byte[]> arguments = new ArrayList<>(eval.arguments());
    arguments.add(Bytes.of(Long.toString(now)));
    return redis.eval(
        Bytes.of(replaced(script, "call('TIME')", "{ 0, ARGV[#ARGV] }")), eval.keys(), arguments);
  }

  /** All keys. What was published stands under its channel's name, and is taken out. */
  private Map<String, String> stored(Jedis redis) {
    Map<String, String> all = new TreeMap<>();
    for (byte[] key : redis.keys(Bytes.of("p*"))) {
      // A group's scores follow the real clock.
      Object value =
          !redis.type(key).equals("zset")
              ? Arrays.toString(redis.get(key))
              : Arrays.equals(key, Bytes.join(partition.control(), INDEX_KEYS.get(2)))
                  ? redis.zcard(key)
                  : redis.zrangeWithScores(key, 0, -1);
      all.put(
          HexFormat.of().formatHex(key),
          value + " for hours: " + Math.round(redis.pttl(key) / (double) HOUR));
    }
    redis.del(
        partition.channel(Channel.NEAR),
        partition.channel(Channel.EVENTS),
        partition.channel(Channel.WAKE));
    return all;
  }

  private static String describe(Reply reply) {
    int notes = reply.notes() & (Reply.EXISTED | Reply.AWAITED | Reply.CLAIMS | Reply.DOUBTED);
    return reply.status() + " " + notes + " " + reply.stamp() + hex(reply.found());
  }

  private static String hex(Envelope record) {
    return record == null ? "" : " " + HexFormat.of().formatHex(record.bytes());
  }

  private static String replaced(String script, String text, String by) {
    assertThat(script.contains(text)).as(text).isTrue();
    return script.replace(text, by);
  }
}
