package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.combline.sandbox.Cluster;
import io.combline.sandbox.Database;
import io.combline.sandbox.MariaDbHive;
import io.combline.sandbox.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Metastores that hold fewer characters than the sandbox's, and Glue. */
class MetastoresIT {
  private static final String TABLE = "u0437u0430u043au0430u0437";
  private static final List<String> OWN_NAMES =
      List.of("id", "имя", "код", "u043au043eu0434", "größe_š", "日付", "日付__raw");

  @TempDir Path folder;

  private static Schema shop() {
    return Schema.create(
        TestServers.mariaDb(),
        "shop",
        """
        CREATE TABLE заказ (id INT PRIMARY KEY, имя TEXT COMMENT 'é 名', код INT, u043au043eu0434 INT,
          größe_š INT COMMENT '5 €', 日付 DATE) CHARSET utf8mb4 COMMENT 'ü 表'\
        """,
        "SET sql_mode = ''",
        "INSERT INTO заказ VALUES (1, 'Аня', 2, 3, 4, '0000-00-00'), (2, '李', 5, 6, 7, '2026-01-02')");
  }

  private static List<String> columns(Hive hive, String view) {
    return hive.query("DESCRIBE " + view).stream().map(row -> row.get(0).strip()).toList();
  }

  /** A view's comment and those of its columns, with slashes for backslashes. */
  private static String comments(Hive hive, String view) {
    return (""
            + hive.query("SHOW TBLPROPERTIES " + view + " ('comment')")
            + hive.query("DESCRIBE " + view))
        .replaceAll("\\\\+", "/");
  }

  private static void assertLatin1Names(List<String> names) {
    assertThat(String.join(" ", names).replaceAll("_[0-9a-f]{6}", "_#"))
        .contains(
            "id u0438u043cu044f_# u043au043eu0434_# u043au043eu0434 größe_š u65e5u4ed8_# u65e5u4ed8_#__raw");
  }

  @Test
  void aUnicodeMetastoreKeepsNamesAndComments() {
    Project project = new Project(folder);
    project.source(shop());
    project.run("sync");
    try (Hive hive = new Hive()) {
      assertThat(columns(hive, project.view("заказ"))).isEqualTo(OWN_NAMES);
      assertThat(comments(hive, project.view("заказ"))).contains("é 名", "5 €", "ü 表");
    }
  }

  @Test
  void checkWarnsOfGluesLimit() {
    // Apache's Hive refuses this setting of EMR's, but SET shows a variable in the same way.
    String glue =
        "#hive.metastore.client.factory.class=com.amazonaws.glue.catalog.metastore.AWSGlueDataCatalogHiveClientFactory";
    Project project = new Project(folder, TestServers.cluster().hiveUrl() + glue);
    project.set("block", "{interval: 1m}").source(shop());
    assertThat(project.run("check")).contains("after 69 days", "batch-delete-table-version");
  }

  @Test
  @Tag("long")
  void aLatin1MetastoreGetsNamesAndCommentsThatItHolds() throws Exception {
    try (Database server =
        Database.mariaDb(
            TestServers.newFolder("metastore"),
            "--skip-log-bin",
            "--sql-mode=ANSI_QUOTES,STRICT_ALL_TABLES")) {
      Schema metastore =
          Schema.create(server, "hive", "ALTER DATABASE CHARACTER SET latin1 COLLATE latin1_bin");
      try (MariaDbHive sandbox =
              new MariaDbHive(TestServers.newFolder("latin1"), server, metastore.name());
          Hive hive = new Hive(sandbox.cluster().hiveUrl())) {
        String chinese = "CREATE VIEW lax COMMENT '表' AS SELECT 1 AS one";
        assertThatIllegalStateException().isThrownBy(() -> hive.query(chinese));
        Project strict = everyKindOfView(sandbox.cluster(), hive);

        // Without strict mode, MariaDB stores question marks where it would have refused.
        metastore.execute("SET GLOBAL sql_mode = 'ANSI_QUOTES'");
        hive.query(chinese);
        assertThat(comments(hive, "lax")).contains("?");
        assertThat(commentsOfANewSource(sandbox.cluster(), hive)).contains("é /u540d", "ü /u8868");

        // Sites often convert only the comments.
        metastore.execute(
            "ALTER TABLE COLUMNS_V2 MODIFY COMMENT VARCHAR(256) CHARSET utf8mb3",
            "ALTER TABLE TABLE_PARAMS MODIFY PARAM_VALUE MEDIUMTEXT CHARSET utf8mb3");
        assertThat(commentsOfANewSource(sandbox.cluster(), hive)).contains("é 名", "ü 表");

        // A name stays once it is given.
        metastore.execute(
            "ALTER TABLE COLUMNS_V2 MODIFY COLUMN_NAME VARCHAR(767) CHARSET utf8mb3 NOT NULL",
            "ALTER TABLE TBLS MODIFY VIEW_EXPANDED_TEXT MEDIUMTEXT CHARSET utf8mb3,"
                + " MODIFY VIEW_ORIGINAL_TEXT MEDIUMTEXT CHARSET utf8mb3");
        hive.query("DROP VIEW " + strict.view("заказ"));
        strict.run("sync");
        assertLatin1Names(columns(hive, strict.view("заказ")));
      }
    }
  }

  private Project project(Cluster cluster) throws Exception {
    return new Project(
        Files.createTempDirectory(folder, "project"),
        cluster.hiveUrl(),
        cluster.hdfsUri().toString(),
        "/" + Project.uniqueName("storage"));
  }

  private Project everyKindOfView(Cluster cluster, Hive hive) throws Exception {
    Schema shop = shop();
    Project project = project(cluster).set("history", "true");
    String source = project.source(shop);
    project.set("shards", "{every: [%s.%s]}".formatted(source, shop.name()));
    project.run("sync");
    shop.execute(
        "ALTER TABLE заказ ALTER имя SET DEFAULT 'нет'", "UPDATE заказ SET код = 8 WHERE id = 2");
    project.run("sync");
    project.run("merge");
    project.run("as-of", "now", "--into", "past");

    String live = project.view("заказ");
    String name = columns(hive, live).get(1);
    for (String view :
        List.of(
            live,
            live.replace(".", "__merged."),
            live + "__history",
            "every." + TABLE,
            "past." + TABLE)) {
      assertLatin1Names(columns(hive, view));
      assertThat(hive.query("SELECT %s FROM %s WHERE id = 1".formatted(name, view)))
          .as(view)
          .containsExactly(List.of("Аня"));
    }
    assertThat(comments(hive, live)).contains("é /u540d", "5 €", "ü /u8868");
    assertThat(hive.query("SELECT source_table FROM " + source + "__combline.table_states"))
        .containsExactly(List.of("заказ"));
    project.assertViewsEqualSources();
    project.run("verify");
    return project;
  }

  private String commentsOfANewSource(Cluster cluster, Hive hive) throws Exception {
    Project project = project(cluster);
    String source = project.source(shop());
    project.run("sync");
    assertLatin1Names(columns(hive, project.view("заказ")));
    String comments = comments(hive, project.view("заказ"));
    project.run("remove", source, "--yes");
    assertThat(hive.query("SHOW DATABASES LIKE '" + source + "%'")).isEmpty();
    return comments;
  }
}
