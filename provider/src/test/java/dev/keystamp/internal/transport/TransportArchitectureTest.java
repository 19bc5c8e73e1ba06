package dev.keystamp.internal.transport;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TransportArchitectureTest {
  private static final String ROOT = Transport.class.getPackageName();
  private static final List<String> IN_ORDER =
      Stream.of("", ".connection", ".topology", ".pipeline", ".pubsub", ".shared")
          .map(ROOT::concat)
          .toList();
  private static final JavaClasses TRANSPORT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(ROOT);

  @Test
  void eachPackageUsesOnlyThoseBeforeIt() {
    assertThat(TRANSPORT).allMatch(type -> IN_ORDER.contains(type.getPackageName()));
    for (int i = 0; i < IN_ORDER.size() - 1; i++) {
      String[] later = IN_ORDER.subList(i + 1, IN_ORDER.size()).toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage(IN_ORDER.get(i))
          .should()
          .dependOnClassesThat(resideInAnyPackage(later))
          .check(TRANSPORT);
    }
  }

  @Test
  void nothingDeprecatedOrUnstableInJedisIsCalled() {
    assertThat(TRANSPORT.stream().flatMap(type -> type.getCodeUnitCallsFromSelf().stream()))
        .filteredOn(call -> call.getTargetOwner().getPackageName().startsWith("redis.clients"))
        .isNotEmpty()
        .noneMatch(
            call ->
                call.getTarget().isAnnotatedWith(Deprecated.class)
                    || call.getTarget().isAnnotatedWith("redis.clients.jedis.annots.Experimental")
                    || call.getTarget().isAnnotatedWith("redis.clients.jedis.annots.Internal"));
  }
}
