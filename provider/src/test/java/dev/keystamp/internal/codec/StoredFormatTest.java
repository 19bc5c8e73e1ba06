package dev.keystamp.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** These bytes are in users' servers. A change here needs a new format number. */
class StoredFormatTest {
  private static final String HERE = "dev.keystamp.internal.codec.";

  @Test
  void keys() {
    assertThat(
            Stream.of(
                    42L,
                    42,
                    "ada",
                    "42",
                    "",
                    new UUID(1, 2),
                    0.1,
                    true,
                    LocalDate.EPOCH,
                    List.of("it's", 1L),
                    Map.of("b", Set.of(2, 1), "a", Optional.empty()),
                    new Samples.Address("Oslo", 0),
                    new SampleKeys.Eager("a", Samples.Colour.RED))
                .map(Codecs::keyText))
        .containsExactly(
            "42",
            "42i",
            "ada",
            "'42'",
            "''",
            "@00000000-0000-0001-0000-000000000002",
            "0.1d",
            "#true",
            "#day'1970-01-01'",
            "#['it%0027s',1]",
            "#map['a'=optional[],'b'=set[1i,2i]]",
            "#" + HERE + "Samples$Address(city='Oslo')",
            "#" + HERE + "SampleKeys$Eager(colour=" + HERE + "Samples$Colour:RED,name='a')");
  }

  @Test
  void payloads() throws Exception {
    assertPinned("Ada", "0606416461");
    assertPinned(42L, "0c54");
    assertPinned(new ArrayList<>(Arrays.asList(1, null)), "38020b0200");
    assertPinned(
        Samples.user(),
        "0396811035" // named, fingerprint
            + nameOf("Samples$User")
            + "0e06416461" // 7, Ada
            + "0476f1f6f401" // declared, fingerprint, GREEN
            + "4702" // a list of two
            + "04c82e4449074f736c6fac02" // declared, fingerprint, Oslo, 150
            + "7207526f6d65ec01" // the third class again, Rome, 118
            + "1280c49fd50c05");
    assertPinned(
        new ValueRoundTripTest.Node("a"),
        "03d53397a6" + nameOf("ValueRoundTripTest$Node") + "3b00000461");
  }

  @Test
  void compressedPayload() throws Exception {
    assertPinned("a".repeat(2000), "02d30f4f06d30f610100ffffffffffffffbe506161616161");
  }

  @Test
  void tagsAndLabels() {
    List<Plans.BuiltIn> all = new ArrayList<>();
    Stream.of(Scalar.values(), Container.values(), Wrapper.values(), ArrayPlan.Common.values())
        .forEach(family -> all.addAll(List.of(family)));
    assertThat(all).extracting(Plans.BuiltIn::tag).doesNotHaveDuplicates();
    String table =
        Stream.concat(
                all.stream().map(builtIn -> builtIn.tag() + builtIn.className()),
                Stream.of(TextForm.values()).map(form -> form.label))
            .sorted()
            .collect(Collectors.joining(","));
    assertThat(Integer.toHexString(Classes.checksum(table))).as(table).isEqualTo("10d22c13");
  }

  private static String nameOf(String simpleName) {
    byte[] name = (HERE + simpleName).getBytes(UTF_8);
    return HexFormat.of().toHexDigits((byte) name.length) + HexFormat.of().formatHex(name);
  }

  private static void assertPinned(Object value, String hex) throws Exception {
    assertThat(HexFormat.of().formatHex(Codecs.VALUES.encode(value))).isEqualTo(hex);
    assertThat(Codecs.decode(Codecs.VALUES, HexFormat.of().parseHex(hex))).isEqualTo(value);
  }
}
