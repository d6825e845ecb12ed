package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** MySQL rows just under and well over what a heap of 512 MiB can take. */
@Tag("long")
class LargeRowsIT {
  private static final List<String> UNDER = List.of("a", "b", "c", "d");

  @Test
  void onlyTheTableOfTheRowThatIsTooLargeGoesStale(@TempDir Path folder) throws Exception {
    Schema schema = Schema.create(TestServers.mysql(), "large");
    for (String table : UNDER) {
      schema.execute(
          "CREATE TABLE " + table + " (id INT PRIMARY KEY, n INT, body LONGTEXT)",
          "INSERT INTO " + table + " VALUES (1, 0, REPEAT('x', 70 << 20))");
    }
    schema.execute("CREATE TABLE huge LIKE a", "CREATE TABLE small (id INT PRIMARY KEY)");
    Project project = Project.withoutHive(folder);
    project.source(schema);
    project.target(Mart.postgres());
    // A target takes smaller rows than storage does, and refuses these.
    sync(project).expect(1);

    schema.execute(
        "UPDATE a SET n = 1",
        "INSERT INTO huge VALUES (1, 0, REPEAT('x', 200 << 20))",
        "INSERT INTO small VALUES (1)");
    sync(project).expect(1);
    assertThat(project.status("huge").get("reason").asText()).contains("201 MiB", "-Xmx1608m");
    assertThat(UNDER)
        .allMatch(name -> project.status(name).get("state").asText().equals("current"));
    assertThat(project.status("small").get("state").asText()).isEqualTo("current");
  }

  private static Outcome sync(Project project) throws Exception {
    try (Spawned process = project.spawn("512m", "sync")) {
      return process.awaitEnd();
    }
  }
}
