package dev.keystamp.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.codec.key.TextForm;
import dev.keystamp.internal.codec.reflect.Fingerprints;
import dev.keystamp.internal.codec.value.jdk.JdkType;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.Vector;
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

  /** The stream names a class of the codec's, for the element that is stored outside it. */
  @Test
  void javaSerialForm() throws Exception {
    assertPinned(
        new Vector<>(List.of(1)),
        "036ce695df106a6176612e7574696c2e566563746f72010b02ec01aced0005737200106a6176612e7574"
            + "696c2e566563746f72d9977d5b803baf010300034900116361706163697479496e6372656d656e744900"
            + "0c656c656d656e74436f756e745b000b656c656d656e74446174617400135b4c6a6176612f6c616e672f"
            + "4f626a6563743b78700000000000000001757200135b4c6a6176612e6c616e672e4f626a6563743b90ce"
            + "589f1073296c020000787000000001737200326465762e6b65797374616d702e696e7465726e616c2e63"
            + "6f6465632e4a61766153747265616d506c616e244f757473696465000000000000000002000149000569"
            + "6e64657878700000000078");
  }

  @Test
  void compressedPayload() throws Exception {
    assertPinned("a".repeat(2000), "02d30f4f06d30f610100ffffffffffffffbe506161616161");
  }

  @Test
  void tagsAndLabels() {
    List<JdkType> all = List.of(JdkType.values());
    assertThat(all).extracting(type -> type.tag).doesNotHaveDuplicates();
    String table =
        Stream.concat(
                all.stream().map(type -> type.tag + type.className),
                Stream.of(TextForm.values()).map(form -> form.label))
            .sorted()
            .collect(Collectors.joining(","));
    assertThat(Integer.toHexString(Fingerprints.checksum(table))).as(table).isEqualTo("6bf6ef88");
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
