package dev.keystamp;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Dependencies point one way, and the product knows nothing of tests. */
class ArchitectureTest {
  private static final String INTERNAL = "dev.keystamp.internal.";

  private static Path output;
  private static JavaClasses product;

  @BeforeAll
  static void importProduct() throws URISyntaxException {
    output = Path.of(Index.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    product = new ClassFileImporter().importPath(output);
  }

  @ParameterizedTest(name = "{0} may use only: {1}")
  @CsvSource({
    "jcache, inspect engine config concurrent",
    "inspect, engine store transport codec config concurrent",
    "engine, store transport codec config concurrent",
    "store, transport concurrent",
    "transport, config concurrent",
    "codec, ''",
    "concurrent, ''",
    "config, ''"
  })
  void eachPartUsesOnlyThoseBelowIt(String part, String below) {
    var others = resideInAPackage(INTERNAL + ".");
    for (String allowed : (part + " " + below).trim().split(" ")) {
      others = others.and(not(resideInAPackage(INTERNAL + allowed + "..")));
    }
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + part + "..")
        .should()
        .dependOnClassesThat(others)
        .check(product);
  }

  @ParameterizedTest
  @ValueSource(strings = {"engine", "store"})
  void thePackagesOfAPartHaveNoCycles(String part) {
    slices()
        .matching("dev.keystamp.internal.(**)")
        .namingSlices("$1")
        .that(describe("are in " + part, slice -> slice.getDescription().startsWith(part)))
        .should()
        .beFreeOfCycles()
        .check(product);
  }

  @Test
  void noTwoInternalTypesHaveOneName() {
    assertThat(
            product.stream()
                .filter(type -> type.getName().startsWith(INTERNAL))
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.isEmpty() && !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void onlyTheStoreSeesItsScripts() {
    noClasses()
        .that()
        .resideOutsideOfPackage(INTERNAL + "store..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(INTERNAL + "store.script")
        .check(product);
  }

  @Test
  void belowTheAdapterOnlyTheApisValueTypesAndHooksAreUsed() {
    noClasses()
        .that()
        .resideInAnyPackage(INTERNAL + "engine..", INTERNAL + "codec..")
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.keystamp")
                .and(
                    not(
                        belongToAnyOf(
                            Index.class,
                            Versioned.class,
                            KeystampEntry.class,
                            NotCacheableException.class,
                            KeyMapper.class,
                            KryoCustomizer.class)))
                .and(not(assignableTo(RedisAccessException.class))))
        .check(product);
    noClasses()
        .that()
        .resideInAnyPackage(INTERNAL + "store..", INTERNAL + "transport..", INTERNAL + "config..")
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.keystamp").and(not(assignableTo(RedisAccessException.class))))
        .check(product);
  }

  @Test
  void theEngineReachesRedisOnlyThroughTheStore() {
    noClasses()
        .that()
        .resideOutsideOfPackages(INTERNAL + "store..", INTERNAL + "transport..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(INTERNAL + "transport.(Command|Batcher|Script)(\\$.*)?")
        .check(product);
  }

  @Test
  void jedisAndKryoStayInTheirParts() {
    classes()
        .that()
        .resideOutsideOfPackages(INTERNAL + "transport..", INTERNAL + "config..")
        .should()
        .onlyDependOnClassesThat()
        .resideOutsideOfPackage("redis.clients..")
        .check(product);
    classes()
        .that(not(belongToAnyOf(KryoCustomizer.class)))
        .and()
        .resideOutsideOfPackage(INTERNAL + "codec..")
        .should()
        .onlyDependOnClassesThat()
        .resideOutsideOfPackage("com.esotericsoftware..")
        .check(product);
  }

  @Test
  void onlyTheConcurrentPackageReadsAClockOrMakesAnExecutor() {
    noClasses()
        .that()
        .resideOutsideOfPackage(INTERNAL + "concurrent")
        .should()
        .accessTargetWhere(
            describe(
                "reads a clock or makes an executor",
                access ->
                    access
                        .getTarget()
                        .getFullName()
                        .matches(
                            "java.(lang.System.(nanoTime|currentTimeMillis)|time.\\w+.now"
                                + "|util.concurrent.(Executors|\\w*ThreadPoolExecutor|ForkJoinPool)).*")))
        .check(product);
  }

  @Test
  void onlyTheSettingsReadTheEnvironment() {
    noClasses()
        .that()
        .resideOutsideOfPackage(INTERNAL + "config..")
        .should()
        .callMethodWhere(
            describe(
                "reads a property, a variable or the stack",
                call ->
                    call.getTarget()
                        .getFullName()
                        .matches(
                            "java.lang.(System.get(env|Propert)|Boolean.getBoolean|Integer.getInteger"
                                + "|Long.getLong|StackWalker|Thread.getStackTrace).*")))
        .check(product);
  }

  @Test
  void noClassOrScriptNamesATestFrameworkOrAForbiddenCommand() throws Exception {
    List<Path> files;
    try (Stream<Path> all = Files.walk(output.resolve("dev"))) {
      files = all.filter(Files::isRegularFile).toList();
    }
    assertThat(files).anyMatch(file -> file.toString().endsWith(".lua"));
    for (Path file : files) {
      // In a class file, a string constant follows its length.
      assertThat(Files.readString(file, ISO_8859_1))
          .withFailMessage("%s names a test framework, KEYS or CONFIG", file)
          .doesNotContainPattern("(?i)junit|surefire|testkit|jsr107.tck|agentId")
          .doesNotContainPattern("\\x00\\x04KEYS|\\x00\\x06CONFIG|'KEYS'|'CONFIG'");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cdc", "cli", "hibernate", "metrics", "spring-boot", "src-examples"})
  void otherModulesUseOnlyTheApiAndTheSpi(String module) throws Exception {
    List<Path> sources;
    try (Stream<Path> all = Files.walk(Path.of("..", module))) {
      sources = all.filter(file -> file.toString().matches(".*src.main.java.*\\.java")).toList();
    }
    assertThat(sources).isNotEmpty();
    for (Path source : sources) {
      assertThat(Files.readString(source))
          .withFailMessage("%s uses an internal type", source)
          .doesNotContain(INTERNAL);
    }
  }
}
