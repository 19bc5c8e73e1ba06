package dev.keystamp.spring;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ImportsTest {
  @Test
  void theModuleUsesNoneOfTheProvidersInternals() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.keystamp.internal..")
        .check(new ClassFileImporter().importPath("target/classes"));
  }
}
