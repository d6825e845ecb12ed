package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.sandbox.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code run} follows the primary among the hosts of a URL. */
@Tag("long")
class SwitchoverIT {
  @TempDir Path folder;

  private Database start(int id) {
    return Database.mariaDb(folder.resolve("s" + id), "--server-id=" + id, "--log-slave-updates");
  }

  private static void replicate(Database replica, Database primary) {
    new Schema(replica, "")
        .execute(
            "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %d, MASTER_USER = 'root', MASTER_USE_GTID = slave_pos, MASTER_SSL = 0"
                .formatted(primary.port()),
            "START REPLICA");
  }

  private static void awaitRows(Schema schema, int rows) {
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> schema.query("SELECT * FROM t").size() == rows);
  }

  private static void awaitCopied(Spawned run, Mart mart, String table, int rows) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> assertThat(mart.column(table, "id")).as("%s", run.log()).hasSize(rows));
  }

  @Test
  void aSwitchoverAndThenACrashCostNoCopy() throws Exception {
    try (Database first = start(1);
        Database second = start(2);
        Database third = start(3)) {
      replicate(second, first);
      replicate(third, second);
      Schema onFirst =
          Schema.create(
              first, "shop", "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
      Schema onSecond = new Schema(second, onFirst.name());
      Schema onThird = new Schema(third, onFirst.name());
      Mart mart = Mart.postgres();
      Project project =
          Project.withoutHive(folder)
              .set("block", "{interval: 100ms}")
              .set("monitor", "{enabled: false}")
              .target(mart, "interval: 200ms");
      String source = project.source(onFirst);
      project.set(
          source,
          "url",
          "'jdbc:mariadb:sequential://127.0.0.1:%d,127.0.0.1:%d,127.0.0.1:%d/'"
              .formatted(first.port(), second.port(), third.port()));
      project.run("sync");
      String copy = source + "_" + onFirst.name() + ".t";

      try (Spawned run = project.spawn("256m", "run")) {
        onFirst.execute("INSERT INTO t VALUES (2)");
        awaitCopied(run, mart, copy, 2);
        awaitRows(onSecond, 2);
        onSecond.execute("STOP REPLICA", "RESET REPLICA ALL");
        onFirst.execute("SET GLOBAL read_only = ON");
        onSecond.execute("INSERT INTO t VALUES (3)");
        awaitCopied(run, mart, copy, 3);

        awaitRows(onThird, 3);
        second.stop();
        onThird.execute("STOP REPLICA", "RESET REPLICA ALL", "INSERT INTO t VALUES (4)");
        awaitCopied(run, mart, copy, 4);
        run.awaitLog("now reading 127.0.0.1:" + third.port());
      }
      mart.assertEqual(List.of(new Copies.Pair(onThird, "t", copy)));
      assertThat(project.copiedAgain(source)).isEmpty();
    }
  }
}
