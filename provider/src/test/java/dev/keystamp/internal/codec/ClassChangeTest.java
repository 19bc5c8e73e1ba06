package dev.keystamp.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.spi.observe.CacheObserver.Undecodable;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ClassChangeTest {
  private static final String BEFORE =
      "int age=36; long balance=1000; String city=\"Oslo\"; String name=\"Ada\";";

  private static final Map<String, String> CHANGES =
      Map.of(
          "AddFirst", "int aa;" + BEFORE,
          "AddLast", BEFORE + "String zip;",
          "Remove", BEFORE.replace("String city=\"Oslo\";", ""),
          "Rename", BEFORE.replace("city", "town"),
          "ToLong", BEFORE.replace("int age", "long age"),
          "ToString", BEFORE.replace("int age=36", "String age"),
          "ToBox", BEFORE.replace("int age", "Integer age"),
          "ToDouble", BEFORE.replace("long balance", "double balance"),
          "Versioned", BEFORE + "static final long serialVersionUID=2;");

  @TempDir static Path folder;
  private static URLClassLoader oldLoader;
  private static URLClassLoader newLoader;

  @org.junit.jupiter.api.BeforeAll
  static void compileBothVersions() throws IOException {
    Map<String, String> before = new HashMap<>();
    Map<String, String> after = new HashMap<>();
    Map<String, List<String>> bodies = new HashMap<>();
    CHANGES.forEach((name, changed) -> bodies.put(name, List.of(BEFORE, changed)));
    bodies.put("Same", List.of(BEFORE, BEFORE));
    bodies.put("Reorder", List.of("int a=1; int b=2;", "int b; int a;"));
    bodies.put("Generic", List.of("java.util.List<String> x;", "java.util.List<Long> x;"));
    bodies.put("Narrowed", List.of("Object x=1;", "String x;"));
    bodies.put("Nested", both("Object x=java.util.List.of(new Rename());"));
    bodies.put(
        "Inserted", List.of("enum E{OPEN,CLOSED} E e=E.CLOSED;", "enum E{OPEN,B,CLOSED} E e;"));
    bodies.put(
        "InRecord", List.of("record R(int a){} R r=new R(1);", "record R(int a,int b){} R r;"));
    bodies.put(
        "InSubclass",
        List.of(
            "static class L extends java.util.Date{static final long serialVersionUID=1;} L l=new L();",
            "static class L extends java.util.Date{static final long serialVersionUID=1; int a;} L l;"));
    String key =
        "public boolean equals(Object o){return o instanceof Key k && id==k.id%s;}"
            + " public int hashCode(){return id;} int id=1;";
    bodies.put("Key", List.of(key.formatted(""), key.formatted("&&b==k.b") + "int b; int note=4;"));
    bodies.forEach(
        (name, versions) -> {
          before.put(name, "public class " + name + "{" + versions.get(0) + "}");
          after.put(name, "public class " + name + "{" + versions.get(1) + "}");
        });
    before.put(
        "Descriptor",
        "package org.hibernate.type.descriptor.java; public class Descriptor{"
            + "public static final Descriptor INSTANCE=new Descriptor(); int n=3;}");
    before.put("Gone", "public class Gone{}");
    oldLoader = Codecs.compile(folder.resolve("old"), before);
    newLoader = Codecs.compile(folder.resolve("new"), after);
  }

  private static List<String> both(String body) {
    return List.of(body, body);
  }

  private static Object create(ClassLoader loader, String name) throws Exception {
    return loader.loadClass(name).getConstructor().newInstance();
  }

  private static byte[] oldBytes(String name) throws Exception {
    return Codecs.valuesFor(oldLoader).encode(create(oldLoader, name));
  }

  static Stream<String> changed() {
    return Stream.concat(
        CHANGES.keySet().stream().sorted(),
        Stream.of("Generic", "Narrowed", "Nested", "Inserted", "InRecord", "InSubclass"));
  }

  @ParameterizedTest
  @MethodSource("changed")
  void anotherShapeIsAMissAndTheNextValueAHit(String name) throws Exception {
    ValueCodec codec = Codecs.valuesFor(newLoader);
    Codecs.assertMiss(codec, oldBytes(name), Object.class, Undecodable.CLASS_CHANGED);
    assertThat(Codecs.decode(codec, oldBytes("Same"))).hasFieldOrPropertyWithValue("city", "Oslo");
  }

  @Test
  void theOrderOfAClassesFieldsIsNotPartOfItsShape() throws Exception {
    assertThat(Codecs.decode(Codecs.valuesFor(newLoader), oldBytes("Reorder")))
        .hasFieldOrPropertyWithValue("a", 1)
        .hasFieldOrPropertyWithValue("b", 2);
  }

  @Test
  void aRemovedClassIsAMissAndCanStillBeDescribed() throws Exception {
    byte[] bytes = oldBytes("Gone");
    Codecs.assertMiss(Codecs.valuesFor(newLoader), bytes, Object.class, Undecodable.CLASS_MISSING);
    assertThat(ValueCodec.describe(bytes, 0, bytes.length)).isEqualTo("Gone");
  }

  @Test
  void eachLoaderGetsItsOwnClass() throws Exception {
    byte[] bytes = oldBytes("Same");
    ValueCodec codec = Codecs.valuesFor(newLoader);
    assertThat(Codecs.decode(codec, bytes)).isInstanceOf(newLoader.loadClass("Same"));
    Class<?> declared = oldLoader.loadClass("Same");
    assertThat(codec.decode(bytes, 0, bytes.length, declared)).isInstanceOf(declared);
    assertThat(Codecs.decode(codec, bytes)).isInstanceOf(newLoader.loadClass("Same"));
  }

  @Test
  void hibernatesTypeDescriptorsKeepTheirIdentity() throws Exception {
    Class<?> type = oldLoader.loadClass("org.hibernate.type.descriptor.java.Descriptor");
    Object constant = type.getField("INSTANCE").get(null);
    ValueCodec codec = Codecs.valuesFor(oldLoader);
    assertThat(Codecs.decode(codec, codec.encode(constant))).isSameAs(constant);
    assertThat(Codecs.decode(codec, codec.encode(create(oldLoader, type.getName()))))
        .isNotSameAs(constant)
        .hasFieldOrPropertyWithValue("n", 3);
  }

  @Test
  void keysSurviveNewFields() throws Exception {
    assertThat(Codecs.keyText(create(newLoader, "Key")))
        .isEqualTo(Codecs.keyText(create(oldLoader, "Key")))
        .isEqualTo("#Key(id=1i)");
  }

  @Test
  void aCodecDoesNotKeepAnotherLoaderAlive() throws Exception {
    WeakReference<ClassLoader> loader = useAndDrop();
    for (int i = 0; i < 20 && loader.get() != null; i++) {
      System.gc();
    }
    assertThat(loader.get()).isNull();
  }

  private static WeakReference<ClassLoader> useAndDrop() throws Exception {
    try (URLClassLoader loader = Codecs.loaderOf(folder.resolve("old"))) {
      Object value = create(loader, "Key");
      byte[] bytes = Codecs.VALUES.encode(value);
      assertThat(Codecs.VALUES.decode(bytes, 0, bytes.length, value.getClass())).isEqualTo(value);
      assertThat(Codecs.KEYS.decode(Codecs.KEYS.encode(value), value.getClass())).isEqualTo(value);
      assertThat(ValueCodec.isDeeplyImmutable(value)).isFalse();
      return new WeakReference<>(loader);
    }
  }
}
