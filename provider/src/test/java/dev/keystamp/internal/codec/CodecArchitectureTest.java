package dev.keystamp.internal.codec;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CodecArchitectureTest {
  private static final String CODEC = ValueCodec.class.getPackageName();
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(CODEC);

  @Test
  void eachPackageUsesOnlyThoseAfterIt() {
    List<String> order =
        Stream.of(
                "",
                ".value",
                ".value.hooks",
                ".value.fields",
                ".value.jdk",
                ".value.graph",
                ".key",
                ".guard",
                ".reflect",
                ".fault")
            .map(CODEC::concat)
            .toList();
    assertThat(CLASSES).allMatch(type -> order.contains(type.getPackageName()));
    for (int i = 1; i < order.size(); i++) {
      noClasses()
          .that()
          .resideInAPackage(order.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(order.subList(0, i).toArray(String[]::new))
          .check(CLASSES);
    }
  }
}
