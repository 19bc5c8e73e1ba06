package dev.keystamp.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.io.Output;
import dev.keystamp.internal.codec.fault.Limits;
import dev.keystamp.internal.codec.value.graph.Tag;
import dev.keystamp.internal.codec.value.jdk.JdkType;
import dev.keystamp.spi.observe.CacheObserver.Undecodable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DecodingGuardsTest {
  private static final AtomicBoolean INITIALISED = new AtomicBoolean();

  static final class Tripwire {
    static {
      INITIALISED.set(true);
    }
  }

  static final class Handler implements InvocationHandler {
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      return null;
    }
  }

  private static byte[] naming(String className) {
    Output out = new Output(512);
    out.writeByte(Tag.NAMED);
    out.writeInt(0);
    out.writeVarInt(className.length(), true);
    out.writeBytes(className.getBytes(UTF_8));
    return out.toBytes();
  }

  @Test
  void aClassIsNotEvenInitialisedWhereItDoesNotBelong() {
    byte[] bytes = naming(Tripwire.class.getName());
    Codecs.assertMiss(Codecs.VALUES, bytes, Samples.User.class, Undecodable.CLASS_REFUSED);
    ValueCodec strict = Codecs.valuesFor(Codecs.OPTIONS.loader(), "com.example.*");
    Codecs.assertMiss(strict, bytes, Object.class, Undecodable.CLASS_REFUSED);
    byte[] key = ("#" + Tripwire.class.getName() + "()").getBytes(UTF_8);
    assertThatThrownBy(() -> Codecs.KEYS.decode(key, Long.class))
        .isInstanceOf(UndecodableException.class);
    assertThat(INITIALISED).isFalse();
  }

  @Test
  void dangerousClassesAreRefused() {
    for (String name :
        List.of(
            "java.net.URLClassLoader",
            "java.lang.ProcessBuilder",
            "java.lang.Thread",
            "java.util.Timer",
            "javax.naming.InitialContext",
            "javax.script.ScriptEngineManager",
            "javax.management.BadAttributeValueExpException",
            "com.sun.rowset.JdbcRowSetImpl",
            "org.apache.commons.collections.functors.InvokerTransformer",
            Handler.class.getName(),
            Handler[].class.getName())) {
      Codecs.assertMiss(Codecs.VALUES, naming(name), Object.class, Undecodable.CLASS_REFUSED);
    }
    Object proxy =
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Runnable.class}, new Handler());
    assertThatThrownBy(() -> Codecs.VALUES.encode(proxy)).hasMessageContaining("never stored");
  }

  record Names(List<String> names) {}

  @Test
  @SuppressWarnings("unchecked")
  void elementsMustFitTheirDeclaredType() {
    Names polluted = new Names((List<String>) (List<?>) List.of(1));
    assertThatThrownBy(() -> Codecs.VALUES.encode(polluted)).hasMessageContaining("Names.names");
    byte[] bytes = Codecs.VALUES.encode(new Names(List.of("")));
    bytes[bytes.length - 2] = (byte) JdkType.LONG.tag;
    Codecs.assertMiss(Codecs.VALUES, bytes, Object.class, Undecodable.CLASS_REFUSED);
  }

  @Test
  void allowedClassesIsAStrictList() throws Exception {
    ClassLoader loader = Codecs.OPTIONS.loader();
    byte[] bytes = Codecs.VALUES.encode(Samples.user());
    for (String pattern : List.of("dev.keystamp.**", "dev.keystamp.internal.codec.*")) {
      assertThat(Codecs.decode(Codecs.valuesFor(loader, pattern), bytes)).isEqualTo(Samples.user());
    }
    for (String pattern : List.of("dev.keystamp.*", "dev.key.**", Samples.User.class.getName())) {
      ValueCodec codec = Codecs.valuesFor(loader, pattern);
      Codecs.assertMiss(codec, bytes, Object.class, Undecodable.CLASS_REFUSED);
      assertThatThrownBy(() -> codec.encode(Samples.user()))
          .hasMessageContaining("allowed-classes");
    }
  }

  @Test
  void nestingIsLimitedBothWays() throws Exception {
    Object value = 1;
    for (int i = 0; i < Limits.VALUE_DEPTH; i++) {
      value = Optional.of(value);
    }
    int depth = 0;
    for (Object at = Codecs.copy(value); at instanceof Optional<?> more; at = more.get()) {
      depth++;
    }
    assertThat(depth).isEqualTo(Limits.VALUE_DEPTH);
    Object deeper = Optional.of(value);
    assertThatThrownBy(() -> Codecs.VALUES.encode(deeper))
        .hasMessageContaining("250000 objects deep");
    byte[] bytes = new byte[Limits.VALUE_DEPTH + 2];
    Arrays.fill(bytes, 0, bytes.length - 1, (byte) JdkType.OPTIONAL.tag);
    Codecs.assertMiss(Codecs.VALUES, bytes, Object.class, Undecodable.CORRUPT);
  }

  @Test
  @org.junit.jupiter.api.Timeout(60)
  void aFewBytesCannotCauseEndlessHashing() {
    List<Object> top = new ArrayList<>();
    Set<Object> set = new HashSet<>(Set.of(top));
    List<Object> level = top;
    for (int i = 0; i < 80; i++) {
      List<Object> next = new ArrayList<>();
      level.addAll(List.of(next, next));
      level = next;
    }
    Codecs.assertMiss(Codecs.VALUES, Codecs.VALUES.encode(set), Object.class, Undecodable.CORRUPT);
  }

  @Test
  void damagedBytesEndInMissesUnderASmallHeapAndASerialFilter(@TempDir Path folder)
      throws Exception {
    String filter = "-Djdk.serialFilter=!" + Fuzzer.Filtered.class.getName();
    assertThat(Codecs.runJvm(folder, Fuzzer.class, "-Xmx48m", filter).lines())
        .containsExactly("filtered", "values ok", "keys ok", "envelopes ok");
  }
}
