package dev.keystamp.libraries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.Range;
import com.google.gson.Gson;
import com.google.gson.JsonParser;
import com.google.protobuf.ByteString;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Struct;
import com.google.protobuf.Timestamp;
import com.google.protobuf.Value;
import dev.keystamp.NotCacheableException;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.util.Utf8;
import org.apache.commons.collections4.bag.HashBag;
import org.apache.commons.lang3.tuple.Pair;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.eclipse.collections.api.factory.Lists;
import org.eclipse.collections.api.factory.primitive.IntLists;
import org.javamoney.moneta.Money;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.json.JSONObject;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.locationtech.jts.io.WKTReader;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.oauth2.core.oidc.OidcIdToken;
import org.springframework.security.oauth2.core.oidc.user.DefaultOidcUser;
import scala.jdk.javaapi.CollectionConverters;

/** What comes back equals what went in, or the put names the class. */
class ValuesTest {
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

  private static final String JSON =
      "{\"a\":[1,2.5,null,true,\"x\"],\"b\":{\"c\":12345678901234567.89}}";
  private static final Instant NOON = Instant.parse("2024-01-31T12:00:00Z");

  static Stream<Object> ordinary() throws Exception {
    Schema schema = SchemaBuilder.record("Row").fields().requiredString("name").endRecord();
    return Stream.concat(
        KotlinSamples.values().stream(),
        Stream.of(
            new com.fasterxml.jackson.databind.ObjectMapper().readTree(JSON),
            new tools.jackson.databind.ObjectMapper().readTree(JSON),
            JsonParser.parseString(JSON),
            new Gson().fromJson(JSON, Map.class),
            com.alibaba.fastjson.JSON.parseObject(JSON),
            com.alibaba.fastjson2.JSON.parseObject(JSON),
            Document.parse(JSON).append("id", new ObjectId("65ba3640e4b0a1b2c3d4e5f6")),
            Timestamp.newBuilder().setSeconds(7).build(),
            Struct.newBuilder()
                .putFields("a", Value.newBuilder().setBoolValue(true).build())
                .build(),
            ByteString.copyFromUtf8("abcdef").substring(1, 4),
            new Utf8("text"),
            new GenericRecordBuilder(schema).set("name", new Utf8("Ada")).build(),
            okio.ByteString.encodeUtf8("text"),
            ImmutableList.of(1, 2),
            ImmutableSortedMap.of("b", 1, "a", 2),
            ImmutableListMultimap.of("a", 1, "a", 2),
            ImmutableTable.of(1, 2, 3),
            HashMultiset.create(List.of("a", "a", "b")),
            HashBiMap.create(Map.of("a", 1)),
            Range.closedOpen(1, 5),
            Range.all(),
            com.google.common.base.Optional.absent(),
            new HashBag<>(List.of("a", "a")),
            Pair.of("a", 1),
            Lists.immutable.of(1, 2, 3),
            IntLists.mutable.of(1, 2),
            io.vavr.collection.List.of(1, 2),
            io.vavr.collection.HashMap.of("a", 1),
            io.vavr.control.Option.none(),
            CollectionConverters.asScala(List.of(1, 2)).toList(),
            CollectionConverters.asScala(List.of(1, 2)).toVector(),
            scala.Option.apply("a"),
            new DateTime(NOON.toEpochMilli(), DateTimeZone.forID("Pacific/Auckland")),
            Money.of(new BigDecimal("12.50"), "EUR"),
            new WKTReader().read("POLYGON ((0 0, 1 0, 1 1, 0 0))"),
            new PageImpl<>(List.of("a"), PageRequest.of(2, 1, Sort.by("name")), 9),
            new UsernamePasswordAuthenticationToken(
                "ada", null, AuthorityUtils.createAuthorityList("ROLE_USER"))));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("ordinary")
  void comesBackEqual(Object value) {
    assertThat(caches.copy(value)).as(value.getClass().getName()).isEqualTo(value);
  }

  @Test
  void jsonTreesKeepTheirKindsOfNumbers() {
    BigDecimal exact = new BigDecimal("12345678901234567.89");
    ObjectNode tree = JsonNodeFactory.instance.objectNode().put("exact", exact).put("small", 7L);
    ObjectNode back = caches.copy(tree);
    assertThat(back.get("exact").decimalValue()).isEqualTo(exact);
    assertThat(back.get("small").isLong()).isTrue();
    assertThat((Object) back).isEqualTo(tree);
  }

  @Test
  void constantsKeepTheirIdentity() {
    for (Object constant : KotlinSamples.constants()) {
      assertThat(caches.copy(List.of(constant)).get(0)).isSameAs(constant);
    }
    assertThat(KotlinSamples.describe(caches.copy(KotlinSamples.pendingOrder())))
        .isEqualTo("LARGE a: pending");
    assertThat(caches.copy(scala.Option.empty())).isSameAs(scala.Option.empty());

    JSONObject back = caches.copy(new JSONObject(JSON).put("none", JSONObject.NULL));
    assertThat(back.get("none")).isSameAs(JSONObject.NULL);
    assertThat(back.getJSONArray("a").isNull(2)).isTrue();
  }

  @Test
  void aLoggedInUserKeepsTheUrlOfItsIssuer() throws Exception {
    OidcIdToken token =
        new OidcIdToken(
            "token",
            NOON,
            NOON.plusSeconds(60),
            Map.of("sub", "ada", "iss", URI.create("https://127.0.0.1/issuer").toURL()));
    DefaultOidcUser user = new DefaultOidcUser(AuthorityUtils.createAuthorityList("USER"), token);
    DefaultOidcUser back = caches.copy(user);
    assertThat(back).isEqualTo(user);
    assertThat(back.getIssuer()).hasToString("https://127.0.0.1/issuer");
  }

  @Test
  void aMessageThatCouldNotComeBackEqualIsRefused() {
    DynamicMessage message = DynamicMessage.newBuilder(Timestamp.getDescriptor()).build();
    assertThatThrownBy(() -> caches.copy(message))
        .isInstanceOf(NotCacheableException.class)
        .hasMessageContaining("DynamicMessage");
  }
}
