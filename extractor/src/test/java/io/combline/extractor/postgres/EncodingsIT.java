package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.TableName;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Databases that are not in UTF-8 can hold characters that UTF-8 lacks. */
class EncodingsIT {
  @ParameterizedTest
  @CsvSource({
    "false, WIN1252, é€ÿ, 81",
    "true, WIN1252, é€ÿ, 81",
    "false, SQL_ASCII, é€𝄞, e9",
    "true, EUC_JP, 日本ｶﾅ丂, f5a1",
    "true, EUC_TW, 中文乂, fefe"
  })
  void oneTablesBadCharacterCostsNoOtherACopy(
      boolean newest, String encoding, String good, String badHex) throws Exception {
    Database server = newest ? TestServers.newPostgres() : TestServers.oldPostgres();
    String bad = "convert_from(decode('%s', 'hex'), '%s')".formatted(badHex, encoding);
    try (Db db = Db.inEncoding(server, encoding)) {
      db.run(
          "CREATE TYPE mood AS ENUM ('low')",
          "CREATE TABLE o (id int PRIMARY KEY, v text, m mood); CREATE TABLE unselected (id int PRIMARY KEY, v text)",
          "CREATE TABLE t (\"%s\" text, n int); ALTER TABLE t REPLICA IDENTITY FULL"
              .formatted(good),
          "CREATE TABLE p (id int PRIMARY KEY, \"%s\" text) PARTITION BY LIST (id); CREATE TABLE p1 PARTITION OF p DEFAULT"
              .formatted(good),
          "COMMENT ON TABLE t IS '" + good + "'",
          "CREATE PUBLICATION \"" + good + "\" FOR ALL TABLES");
      String option = "?publication=" + URLEncoder.encode(good, StandardCharsets.UTF_8);
      try (Mirror mirror = new Mirror(db, db.sourceAs(server.user(), option, "*.unselected"))) {
        assertThat(mirror.table("t").schema.comment()).isEqualTo(good);
        db.run(
            "INSERT INTO t VALUES ('a%sb%1$s', 1), (NULL, 2), ('plain', 3); INSERT INTO p VALUES (1, '%1$s')"
                .formatted(good),
            "BEGIN; UPDATE t SET n = -n; INSERT INTO o VALUES (1, "
                + bad
                + "); DELETE FROM t WHERE n = -3; COMMIT",
            "INSERT INTO unselected VALUES (1, " + bad + ")");
        mirror.catchUp();
        assertThat(mirror.reason("o")).contains("UTF-8");
        assertThatThrownBy(mirror::sync).hasMessageContaining("UTF8");

        // The slot is behind, so the server decodes those rows once more.
        mirror.disconnect();
        db.run("UPDATE o SET v = '" + good + "'");
        mirror.catchUp();
        mirror.copy(new TableName("public", "o"));
        mirror.verify("o");

        for (String statement :
            List.of(
                "COMMENT ON TABLE unselected IS %L",
                "COMMENT ON COLUMN t.n IS %L",
                "ALTER TYPE mood ADD VALUE %L",
                "ALTER TABLE o ADD w text DEFAULT %L")) {
          db.run("DO $$ BEGIN EXECUTE format('" + statement + "', " + bad + "); END $$");
        }
        db.run("UPDATE o SET w = 'good'", "INSERT INTO t VALUES ('last', 4)");
        mirror.verify("o");
      }
    }
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"false, SQL_ASCII, e9", "true, WIN1252, 81"})
  void aBadNameStopsOnlyItsOwnTable(boolean newest, String encoding, String badHex)
      throws Exception {
    Database server = newest ? TestServers.newPostgres() : TestServers.oldPostgres();
    String withName =
        "DO $$ BEGIN EXECUTE replace('%%s', '?', convert_from('\\x%s', '%s')); END $$"
            .formatted(badHex, encoding);
    try (Db db = Db.inEncoding(server, encoding)) {
      db.run(
          "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE renamed (id int PRIMARY KEY)",
          "CREATE TABLE columns (id int PRIMARY KEY, v int); CREATE TABLE parts (id int) PARTITION BY LIST (id)",
          withName.formatted("CREATE SCHEMA out; CREATE TABLE out.a? (id int PRIMARY KEY)"));
      try (Mirror mirror = new Mirror(db, db.sourceAs(server.user(), "", "out.*"))) {
        db.run(
            withName.formatted(
                "ALTER INDEX t_pkey RENAME TO i?; CREATE DOMAIN d? AS int; ALTER TABLE t ADD n d?"),
            "INSERT INTO t VALUES (1, 1)");
        mirror.verify("");

        db.run(
            withName.formatted(
                "ALTER TABLE renamed RENAME TO r?; INSERT INTO r? VALUES (1); ALTER TABLE columns RENAME v TO v?; CREATE TABLE p? PARTITION OF parts DEFAULT"),
            "INSERT INTO t VALUES (2, 2)");
        mirror.catchUp();
        mirror.disconnect();
        db.run("INSERT INTO t VALUES (3, 3)");
        mirror.catchUp();
        assertThat(mirror.table("t").rows).hasSize(3);
        for (String table : List.of("r\\x" + badHex, "columns", "parts")) {
          assertThatThrownBy(() -> mirror.copy(new TableName("public", table)))
              .hasMessageContaining("\\x" + badHex + " has a character that UTF-8 lacks");
        }
        assertThat(mirror.source.check()).anyMatch(one -> one.fix().contains("Rename it"));
      }
    }
  }
}
