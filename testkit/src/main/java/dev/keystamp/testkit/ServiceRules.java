package dev.keystamp.testkit;

import static dev.keystamp.testkit.Restriction.DECLARED_KEYS_ONLY;
import static dev.keystamp.testkit.Restriction.GREEDY_HASH_TAGS;
import static dev.keystamp.testkit.Restriction.HIDDEN_SHARDS;
import static dev.keystamp.testkit.Restriction.NO_ADMIN_COMMANDS;
import static dev.keystamp.testkit.Restriction.NO_INTROSPECTION_IN_SCRIPTS;
import static dev.keystamp.testkit.Restriction.NO_PUBLISH_IN_SCRIPTS;
import static dev.keystamp.testkit.Restriction.NO_RESP3;
import static dev.keystamp.testkit.Restriction.NO_SCRIPTS;
import static dev.keystamp.testkit.Restriction.NO_TIME_IN_SCRIPTS;
import static dev.keystamp.testkit.Restriction.NO_WAIT;
import static dev.keystamp.testkit.Restriction.PUBLISH_COUNTS_NOBODY;
import static dev.keystamp.testkit.Restriction.REQUEST_LIMITS;
import static dev.keystamp.testkit.Restriction.SCRIPTS_NEED_A_KEY;
import static dev.keystamp.testkit.Restriction.SELECT_IGNORED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.util.JedisClusterHashTag;

/**
 * Turns a client's command into the one that the real server gets. One that is refused becomes a
 * command that fails with the service's error, so its reply keeps its place in a pipeline. A script
 * gets a guard in front of it, {@code service-guard.lua}, which applies the rules to its calls.
 */
final class ServiceRules {
  private static final int MAX_KEY_BYTES = 4096;
  private static final int MAX_ARGUMENTS = 3999;
  private static final Set<String> EVAL = Set.of("EVAL", "EVAL_RO");
  private static final Set<String> EVALSHA = Set.of("EVALSHA", "EVALSHA_RO");
  private static final Set<String> ALL_KEYS = Set.of("MGET", "DEL", "UNLINK", "EXISTS", "TOUCH");
  private static final Set<String> NO_KEYS =
      Set.of("TIME", "INFO", "PING", "AUTH", "PUBLISH", "SPUBLISH", "PUBSUB", "SCAN", "SCRIPT");
  private static final Map<Restriction, List<String>> UNKNOWN =
      Map.of(
          NO_ADMIN_COMMANDS, List.of("CONFIG", "KEYS", "DEBUG", "FUNCTION", "FCALL", "FCALL_RO"),
          NO_WAIT, List.of("WAIT", "WAITAOF"),
          NO_SCRIPTS, List.of("EVAL", "EVAL_RO", "EVALSHA", "EVALSHA_RO", "SCRIPT"));
  private static final Map<Restriction, List<String>> NOT_IN_SCRIPTS =
      Map.of(
          NO_INTROSPECTION_IN_SCRIPTS, List.of("PUBSUB", "INFO"),
          NO_TIME_IN_SCRIPTS, List.of("TIME"),
          NO_PUBLISH_IN_SCRIPTS, List.of("PUBLISH", "SPUBLISH"));

  private final Set<Restriction> restrictions;
  private final Set<String> unknown;
  private final String guard;

  /** The digest of each script that a client has sent, and that of its guarded form. */
  private final Map<String, String> digests = new ConcurrentHashMap<>();

  /** Scripts from {@code SCRIPT LOAD}, whose guarded form the server does not have. */
  private final Map<String, String> loaded = new ConcurrentHashMap<>();

  ServiceRules(Set<Restriction> restrictions) {
    this.restrictions = Set.copyOf(restrictions);
    this.unknown = commandsOf(UNKNOWN);
    // On one line, so that an error still names the script's own line.
    this.guard =
        "local redis = (function(real, denied, all_keys, no_keys, max_key, greedy, declared_only, uncounted) %s end)(redis, %s, %s, %s, %s, %s, %s, %s); "
            .formatted(
                guardSource().lines().filter(line -> !line.startsWith("--")).collect(joining(" ")),
                luaSet(commandsOf(NOT_IN_SCRIPTS)),
                luaSet(ALL_KEYS),
                luaSet(NO_KEYS),
                has(REQUEST_LIMITS) ? Integer.toString(MAX_KEY_BYTES) : "false",
                has(GREEDY_HASH_TAGS),
                has(DECLARED_KEYS_ONLY),
                has(PUBLISH_COUNTS_NOBODY));
  }

  List<String> apply(List<String> words) {
    String command = words.get(0).toUpperCase(Locale.ROOT);
    String first = words.size() > 1 ? words.get(1) : "";
    if (unknown.contains(command)) {
      return List.of(command + " (not offered by this service)");
    }
    if (command.equals("HELLO") && first.equals("3") && has(NO_RESP3)) {
      return with(words, 1, "4");
    }
    if (command.equals("SELECT") && has(SELECT_IGNORED)) {
      return List.of(command, "0");
    }
    String refusal = refusal(command, words);
    if (refusal != null) {
      return List.of("EVAL", "return redis.error_reply(ARGV[1])", "0", refusal);
    }
    if (EVAL.contains(command)) {
      String guarded = guarded(first);
      digests.put(sha1(first), sha1(guarded));
      return with(words, 1, guarded);
    }
    if (EVALSHA.contains(command)) {
      String source = loaded.get(first);
      return source != null
          ? with(with(words, 0, "EVAL"), 1, guarded(source))
          : with(words, 1, digests.getOrDefault(first, first));
    }
    if (command.equals("SCRIPT") && first.equalsIgnoreCase("LOAD") && words.size() == 3) {
      loaded.put(sha1(words.get(2)), words.get(2));
    }
    return words;
  }

  private @Nullable String refusal(String command, List<String> words) {
    boolean script = EVAL.contains(command) || EVALSHA.contains(command);
    List<String> keys =
        script ? words.subList(3, 3 + Integer.parseInt(words.get(2))) : keysOf(command, words);
    if (has(REQUEST_LIMITS) && words.size() > MAX_ARGUMENTS) {
      return "ERR Request has more than " + MAX_ARGUMENTS + " arguments";
    }
    if (has(REQUEST_LIMITS) && keys.stream().anyMatch(key -> key.length() > MAX_KEY_BYTES)) {
      return "ERR Request has a key of more than " + MAX_KEY_BYTES + " bytes";
    }
    if (script && has(SCRIPTS_NEED_A_KEY) && keys.isEmpty()) {
      return "ERR A script must declare a key";
    }
    if ((has(GREEDY_HASH_TAGS) && differ(keys, ServiceRules::greedyTag))
        || (has(HIDDEN_SHARDS) && differ(keys, JedisClusterHashTag::getHashTag))) {
      return "CROSSSLOT Keys in request don't hash to the same slot";
    }
    return null;
  }

  private static List<String> keysOf(String command, List<String> words) {
    int count = NO_KEYS.contains(command) ? 0 : ALL_KEYS.contains(command) ? words.size() : 1;
    return words.subList(1, Math.min(words.size(), 1 + count));
  }

  private static boolean differ(List<String> keys, UnaryOperator<String> tagOf) {
    return keys.stream().map(tagOf).distinct().count() > 1;
  }

  private static String greedyTag(String key) {
    int end = key.lastIndexOf('}');
    int start = key.lastIndexOf('{', end);
    return start < 0 ? key : key.substring(start + 1, end);
  }

  private String guarded(String script) {
    int afterShebang = script.startsWith("#!") ? script.indexOf('\n') + 1 : 0;
    return script.substring(0, afterShebang) + guard + script.substring(afterShebang);
  }

  private boolean has(Restriction restriction) {
    return restrictions.contains(restriction);
  }

  private Set<String> commandsOf(Map<Restriction, List<String>> table) {
    return restrictions.stream()
        .flatMap(restriction -> table.getOrDefault(restriction, List.of()).stream())
        .collect(toSet());
  }

  private static List<String> with(List<String> words, int index, String word) {
    List<String> changed = new ArrayList<>(words);
    changed.set(index, word);
    return changed;
  }

  private static String luaSet(Set<String> names) {
    return names.stream().map(name -> name + "=true").collect(joining(",", "{", "}"));
  }

  private static String guardSource() {
    try (InputStream in =
        requireNonNull(ServiceRules.class.getResourceAsStream("service-guard.lua"))) {
      return new String(in.readAllBytes(), ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String sha1(String script) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-1").digest(script.getBytes(ISO_8859_1)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
