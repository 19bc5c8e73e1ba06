package dev.keystamp.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.NotCacheableException;
import java.io.Serializable;
import java.net.URI;
import java.net.URL;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import javax.xml.datatype.DatatypeFactory;
import javax.xml.namespace.QName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Objects that applications cache without a thought, and that are hard to store faithfully. */
class OrdinaryObjectsTest {
  static final class Node {
    int number;
    final List<Node> links = new ArrayList<>();
  }

  static final class Session {
    final String user;
    transient String token;

    Session(String user, String token) {
      this.user = user;
      this.token = token;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Session it && user.equals(it.user) && Objects.equals(token, it.token);
    }

    @Override
    public int hashCode() {
      return user.hashCode();
    }
  }

  record Price(long cents) implements Serializable {
    private Object writeReplace() {
      return new Whole(cents / 100);
    }
  }

  record Whole(long units) implements Serializable {
    private Object readResolve() {
      return new Price(units * 100);
    }
  }

  static final class Level {
    static final Level LOW = new Level(1);
    static final Level HIGH = new Level(2);
    final int rank;

    private Level(int rank) {
      this.rank = rank;
    }
  }

  record Link(URL target) {}

  @Test
  void theJdksEncodedTypesComeBackEqual() throws Exception {
    DatatypeFactory xml = DatatypeFactory.newDefaultInstance();
    for (Object value :
        List.of(
            xml.newXMLGregorianCalendar("2024-01-31T10:00:00.123456789012+13:00"),
            xml.newXMLGregorianCalendar("--01-31"),
            xml.newDuration("P1Y2DT3.5S"),
            new QName("urn:shop", "order", "s"),
            KeyPairGenerator.getInstance("EC").generateKeyPair().getPublic(),
            KeyPairGenerator.getInstance("Ed25519").generateKeyPair().getPublic(),
            KeyPairGenerator.getInstance("RSA").generateKeyPair().getPublic(),
            new X500Principal("CN=shop"))) {
      assertThat(Codecs.copy(value)).isEqualTo(value);
    }
  }

  @Test
  void aUrlIsStoredUnlessReadingItWouldLookUpItsHost() throws Exception {
    URL url = URI.create("https://127.0.0.1:8443/a?b=c#d").toURL();
    assertThat(Codecs.copy(new Link(url)).target()).hasToString(url.toString());
    assertThatThrownBy(() -> Codecs.VALUES.encode(new HashSet<>(List.of(new Link(url)))))
        .isInstanceOf(NotCacheableException.class)
        .hasMessageContaining("look up its host");
  }

  @ParameterizedTest
  @CsvSource({"400, 3", "4000, 3", "100000, 1"})
  void aGraphKeepsItsShape(int size, int links) throws Exception {
    Random random = new Random(size);
    List<Node> nodes = Stream.generate(Node::new).limit(size).toList();
    for (int i = 0; i < size; i++) {
      nodes.get(i).number = i;
      nodes.get(i).links.add(nodes.get((i + 1) % size));
      for (int more = 1; more < links; more++) {
        nodes.get(i).links.add(nodes.get(random.nextInt(size)));
      }
    }
    Node first = Codecs.copy(nodes.get(0));
    Node at = first;
    for (Node original : nodes) {
      assertThat(numbers(at)).isEqualTo(numbers(original));
      at = at.links.get(0);
    }
    assertThat(at == first).isTrue();
  }

  private static List<Integer> numbers(Node node) {
    return node.links.stream().map(link -> link.number).toList();
  }

  @Test
  void aTransientFieldThatEqualsReadsIsNamed() throws Exception {
    assertThat(Codecs.copy(new Session("ada", null))).isEqualTo(new Session("ada", null));
    assertThatThrownBy(() -> Codecs.VALUES.encode(List.of(new Session("ada", "secret"))))
        .isInstanceOf(NotCacheableException.class)
        .hasMessageContainingAll("Session", "token");
  }

  @Test
  void aWriteReplaceThatLosesSomethingIsNotTrusted() throws Exception {
    assertThat(Codecs.copy(new Price(200))).isEqualTo(new Price(200));
    assertThatThrownBy(() -> Codecs.VALUES.encode(new Price(250)))
        .isInstanceOf(NotCacheableException.class)
        .hasMessageContainingAll("Price", "writeReplace");
  }

  @Test
  void constantsKeepTheirIdentityAsValuesAndAsKeys() throws Exception {
    assertThat(Codecs.copy(List.of(Level.LOW, Level.HIGH))).containsExactly(Level.LOW, Level.HIGH);
    assertThat(Codecs.KEYS.decode(Codecs.KEYS.encode(Level.HIGH))).isSameAs(Level.HIGH);
  }

  @Test
  void timeZonesAndArraysAreKeysByTheirContent() throws Exception {
    for (Object key :
        List.of(TimeZone.getTimeZone("Pacific/Auckland"), new long[] {1, 2}, new byte[] {1})) {
      assertThat(Codecs.KEYS.decode(Codecs.KEYS.encode(key))).isEqualTo(key);
    }
    assertThat(Codecs.keyText(new long[] {1, 2}))
        .isEqualTo(Codecs.keyText(new long[] {1, 2}))
        .isNotEqualTo(Codecs.keyText(new int[] {1, 2}))
        .isNotEqualTo(Codecs.keyText(List.of(1L, 2L)));
  }
}
