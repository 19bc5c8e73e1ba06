package dev.keystamp.internal.codec;

import static net.bytebuddy.matcher.ElementMatchers.named;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.NotCacheableException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.Advice;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * From JDK 26 on, a JVM can refuse to let reflection set final fields. Here {@code Field.set} is
 * patched to refuse in the same way, so that the test runs on every JDK.
 */
class FinalFieldsTest {
  static final class Fixed {
    private final String name;

    Fixed(String name) {
      this.name = name;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Fixed fixed && name.equals(fixed.name);
    }

    @Override
    public int hashCode() {
      return name.hashCode();
    }
  }

  static final class Deny {
    @Advice.OnMethodEnter
    static void refuse(@Advice.This Field field) throws IllegalAccessException {
      if (Modifier.isFinal(field.getModifiers())) {
        throw new IllegalAccessException();
      }
    }
  }

  @Test
  void aJvmThatRefusesSaysWhichOptionToSet(@TempDir Path folder) throws Exception {
    Path patch = folder.resolve("patch");
    new ByteBuddy()
        .redefine(Field.class)
        .visit(Advice.to(Deny.class).on(named("set")))
        .make()
        .saveIn(patch.toFile());
    String stored = HexFormat.of().formatHex(Codecs.VALUES.encode(new Fixed("a")));

    List<String> lines =
        Codecs.runJvm(
                folder,
                FinalFieldsTest.class,
                "-Xshare:off",
                "--patch-module=java.base=" + patch,
                "-Dstored=" + stored)
            .lines()
            .toList();

    assertThat(lines).hasSize(4).endsWith(Samples.user().toString());
    assertThat(lines.subList(0, 3))
        .allMatch(line -> line.contains("--enable-final-field-mutation=ALL-UNNAMED"));
    assertThat(lines.subList(0, 2)).allMatch(line -> line.contains("Fixed.name"));
  }

  public static void main(String[] arguments) throws Exception {
    byte[] stored = HexFormat.of().parseHex(System.getProperty("stored"));
    for (Callable<Object> call :
        List.<Callable<Object>>of(
            () -> Codecs.VALUES.encode(new Fixed("a")),
            () -> Codecs.KEYS.encode(new Fixed("a")),
            () -> Codecs.decode(Codecs.VALUES, stored),
            () -> Codecs.copy(Samples.user()))) {
      try {
        System.out.println(call.call());
      } catch (NotCacheableException | UndecodableException e) {
        System.out.println(e.getMessage());
      }
    }
  }
}
