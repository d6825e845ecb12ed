package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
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
    // Snappy leaves most of such a value, but not so much that it is skipped. That takes most heap.
    byte[] noise = new byte[1 << 16];
    new Random(1).nextBytes(noise);
    String body =
        "CONCAT(REPEAT('%s', 448), REPEAT('x', 14 << 20))"
            .formatted(HexFormat.of().formatHex(noise));
    for (String table : UNDER) {
      schema.execute(
          "CREATE TABLE " + table + " (id INT PRIMARY KEY, n INT, body LONGTEXT)",
          "INSERT INTO " + table + " VALUES (1, 0, " + body + ")");
    }
    schema.execute("CREATE TABLE huge LIKE a", "CREATE TABLE small (id INT PRIMARY KEY)");
    Project project = Project.withoutHive(folder);
    project.source(schema);
    project.target(Mart.postgres());
    // A target takes smaller rows than storage does, and refuses these.
    assertThat(sync(project).expect(1).err()).doesNotContain("of memory");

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
