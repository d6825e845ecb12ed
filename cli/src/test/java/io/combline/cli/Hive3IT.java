package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class Hive3IT {
  @Test
  void aQueryThatHoldsItsLocksStopsNeitherPublishingNorOtherReaders(@TempDir Path folder)
      throws Exception {
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE t (id INT PRIMARY KEY)",
            "INSERT INTO t VALUES (1)");
    String url = TestServers.hive3().url();
    Project project = new Project(folder, url);
    String source = project.source(shop);
    assertThat(project.run("check")).contains("Hive 3.1.3", "Hive merged it");
    project.run("sync");
    try (Hive slow = new Hive(url);
        Hive other = new Hive(url)) {
      // The locks that a query takes. A real one would keep the sandbox's only task busy.
      for (String table :
          slow.query("SHOW TABLES IN " + source + "__combline").stream()
              .map(row -> row.get(0))
              .toList()) {
        slow.query("LOCK TABLE %s__combline.%s SHARED".formatted(source, table));
      }
      slow.query("LOCK TABLE " + project.view("t") + " SHARED");
      other.query("SET hive.lock.numretries=1");
      assertThatThrownBy(() -> other.query("DROP VIEW " + project.view("t")))
          .hasStackTraceContaining("Locks");

      shop.execute("INSERT INTO t VALUES (2)", "ALTER TABLE t ADD n INT DEFAULT 7");
      project.run("sync");
      project.run("merge");
      assertThat(other.query("SELECT sum(id), sum(n) FROM " + project.view("t")))
          .containsExactly(List.of("3", "14"));
      assertThat(
              other.query(
                  "SELECT source_table, state FROM %s__combline.table_states WHERE complete_through > '2020-01-01'"
                      .formatted(source)))
          .containsExactly(List.of("t", "current"));
    }
  }
}
