package dev.keystamp.hibernate;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  @Test
  void usesOnlyTheApiAndTheSpi() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.keystamp.internal..", "redis.clients..")
        .check(
            new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("dev.keystamp.hibernate"));
  }
}
