package dev.keystamp.libraries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.Table;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.protobuf.ByteString;
import dev.keystamp.NotCacheableException;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.util.Utf8;
import org.apache.commons.collections4.bag.HashBag;
import org.apache.commons.lang3.tuple.MutablePair;
import org.apache.commons.lang3.tuple.Pair;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;

/** Equal keys are one entry, however they were built, or they are refused. */
class KeysTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();
  private static Caches caches;

  @BeforeAll
  static void open() {
    caches = new Caches(redis.url());
  }

  @AfterAll
  static void close() {
    caches.close();
  }

  @BeforeEach
  void empty() {
    caches.writer.clear();
  }

  /** A key, an equal one that was built another way, and one that differs. */
  static Stream<Arguments> spellings() {
    ByteString abc = ByteString.copyFromUtf8("abc");
    ByteString half = ByteString.copyFromUtf8("x".repeat(200));
    return Stream.of(
        Arguments.of(abc, ByteString.copyFromUtf8("xabcx").substring(1, 4), abc.substring(1)),
        Arguments.of(ByteString.copyFromUtf8("x".repeat(400)), half.concat(half), half),
        Arguments.of(new Utf8("abc"), new Utf8("abcdef").setByteLength(3), new Utf8("abd")),
        Arguments.of(
            okio.ByteString.encodeUtf8("abc"),
            new okio.Buffer().writeUtf8("abc").snapshot(),
            okio.ByteString.encodeUtf8("abd")),
        Arguments.of(
            JsonParser.parseString("{a:'x',b:true}"),
            JsonParser.parseString("{b:true,a:'x'}"),
            JsonParser.parseString("{a:'y',b:true}")),
        Arguments.of(new JsonPrimitive(7), JsonParser.parseString("7"), new JsonPrimitive(8)),
        Arguments.of(ImmutableSet.of(1, 2), Set.of(2, 1), ImmutableSet.of(1)),
        Arguments.of(Pair.of("a", 1), MutablePair.of("a", 1), Pair.of("a", 2)),
        Arguments.of(new SimpleKey("a", 1L), new SimpleKey("a", 1L), new SimpleKey("a", 1)),
        Arguments.of(
            new SimpleKey(new long[] {1}, 2),
            new SimpleKey(new long[] {1}, 2),
            new SimpleKey(new long[] {2}, 2)),
        Arguments.of(
            PageRequest.of(1, 20, Sort.by("name")),
            PageRequest.of(0, 20, Sort.Direction.ASC, "name").next(),
            PageRequest.of(1, 20)),
        Arguments.of(Limit.unlimited(), Limit.unlimited(), Limit.of(3)));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("spellings")
  void equalKeysAreOneEntry(Object key, Object equal, Object other) {
    assertThat(equal).isEqualTo(key).isNotEqualTo(other);
    caches.writer.put(key, "one");
    assertThat(caches.reader.get(equal)).isEqualTo("one");
    assertThat(caches.reader.get(other)).isNull();
    assertThat(caches.reader.iterator().next().getKey()).isEqualTo(key);
    caches.reader.invalidate(equal);
    assertThat(caches.writer.get(key)).isNull();
  }

  @Test
  void kotlinsKeysNeverCollide() {
    List<Object> keys = KotlinSamples.keys();
    keys.forEach(key -> caches.writer.put(key, keys.indexOf(key)));
    assertThat(KotlinSamples.keys())
        .allSatisfy(key -> assertThat(caches.reader.get(key)).isEqualTo(keys.indexOf(key)));
  }

  @Test
  void containersThatOtherClassesCanEqualAreRefused() {
    for (Object key :
        List.of(
            HashMultiset.create(List.of("a")),
            ImmutableListMultimap.of("a", 1),
            new HashBag<>(List.of("a")))) {
      assertThatThrownBy(() -> caches.writer.put(key, "one"))
          .isInstanceOf(NotCacheableException.class)
          .hasMessageContaining("KeyMapper");
    }
  }

  @Test
  void aMapperMakesARefusedKeyUsable() {
    caches.writer.put(ImmutableTable.of("a", "b", "c"), "one");
    Table<String, String, String> equal = HashBasedTable.create();
    equal.put("a", "b", "c");
    assertThat(caches.reader.get(equal)).isEqualTo("one");
    assertThat(caches.reader.iterator().next().getKey()).isEqualTo(equal);
  }
}
