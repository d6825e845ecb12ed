package io.combline.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.combline.core.util.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Checks the dependencies between the modules and between their packages, and the names of types.
 */
class ArchitectureTest {
  /** The modules that each module may use. A module goes by its package below io.combline. */
  private static final Map<String, List<String>> MAY_USE =
      Map.ofEntries(
          entry("core", List.of()),
          entry("extractor", List.of("core")),
          entry("hdfs", List.of("core")),
          entry("hive", List.of("core")),
          entry("warehouse", List.of("core", "changes")),
          entry("script", List.of("core", "changes")),
          entry("iceberg", List.of("core", "changes")),
          entry("kudu", List.of("core", "changes")),
          entry("workflows", List.of("core", "hdfs", "hive")),
          entry("changes", List.of("core", "hdfs")),
          entry("engine", List.of("core")),
          entry("sandbox", List.of()),
          entry(
              "cli",
              List.of(
                  "core",
                  "extractor",
                  "hdfs",
                  "hive",
                  "changes",
                  "warehouse",
                  "script",
                  "iceberg",
                  "kudu",
                  "engine",
                  "workflows",
                  "sandbox")));

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("io.combline");

  @Test
  void modulesUseOnlyWhatTheyMay() {
    MAY_USE.forEach(
        (module, allowed) -> {
          Stream<String> forbidden =
              MAY_USE.keySet().stream()
                  .filter(other -> !other.equals(module) && !allowed.contains(other));
          noClasses()
              .that()
              .resideInAnyPackage(packages(Stream.of(module)))
              .should()
              .dependOnClassesThat()
              .resideInAnyPackage(packages(forbidden))
              .check(CLASSES);
        });
  }

  @Test
  void everyClassBelongsToAModule() {
    classes().should().resideInAnyPackage(packages(MAY_USE.keySet().stream())).check(CLASSES);
  }

  // Each package is a slice of its own, so a cycle between a package and its parent counts too.
  @Test
  void packagesFormNoCycle() {
    slices().matching("io.combline.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void noTwoTopLevelTypesShareAName() {
    Map<String, List<String>> typesByName =
        CLASSES.stream()
            .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
            .collect(groupingBy(JavaClass::getSimpleName, mapping(JavaClass::getName, toList())));
    assertThat(
            typesByName.values().stream().filter(types -> types.size() > 1 && !areParallel(types)))
        .isEmpty();
  }

  /** Whether one type does for MySQL what the other does for PostgreSQL. */
  private static boolean areParallel(List<String> types) {
    return types.size() == 2
        && types.stream().anyMatch(type -> type.startsWith("io.combline.extractor.mysql."))
        && types.stream().anyMatch(type -> type.startsWith("io.combline.extractor.postgres."));
  }

  @Test
  void coreNeedsOnlyTheJdk() {
    requireOnlyJdk("io.combline.core..");
  }

  @Test
  void engineNeedsNeitherHiveNorHadoop() {
    classes()
        .that()
        .resideInAPackage("io.combline.engine..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "io.combline.engine..",
            "io.combline.core..",
            "java..",
            "javax.crypto..",
            "org.slf4j..",
            "org.jspecify..")
        .check(CLASSES);
  }

  // Otherwise the simulation would not decide what the engine sees of time and threads.
  @Test
  void engineTakesTimeAndThreadsFromItsScheduler() {
    noClasses()
        .that()
        .resideInAPackage("io.combline.engine..")
        .and()
        .haveNameNotMatching(".*ThreadScheduler.*")
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Thread.class, "sleep", long.class)
        .orShould()
        .callMethod(Thread.class, "start")
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .accessField(Clock.class, "SYSTEM")
        .orShould()
        .dependOnClassesThat()
        .areAssignableTo(Executors.class)
        .check(CLASSES);
  }

  // The jars of the sandbox's servers are on no other module's class path.
  @Test
  void sandboxApiNeedsOnlyTheJdk() {
    requireOnlyJdk("io.combline.sandbox");
  }

  @Test
  void nothingReachesIntoTheSandboxServer() {
    classes()
        .that()
        .resideInAPackage("io.combline.sandbox.server")
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAPackage("io.combline.sandbox.server")
        .check(CLASSES);
  }

  private static void requireOnlyJdk(String ownPackage) {
    classes()
        .that()
        .resideInAPackage(ownPackage)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(ownPackage, "java..", "javax.net..", "jdk.net..", "org.jspecify..")
        .check(CLASSES);
  }

  private static String[] packages(Stream<String> modules) {
    return modules.map(module -> "io.combline." + module + "..").toArray(String[]::new);
  }
}
