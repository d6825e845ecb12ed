package io.combline.extractor.mysql;

import io.combline.sandbox.Database;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Outside a strict mode, a server accepts labels that are equal, and stores the first of them. */
@Tag("long")
class EqualLabelsIT {
  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.sandbox.TestServers#databases")
  void onlyEqualLabelsCostACopy(Database server) {
    try (Sql sql = Sql.fresh(server);
        Replica replica = new Replica(sql.source())) {
      sql.run(
          "SET sql_mode = ''",
          "SET binlog_row_image = 'MINIMAL'",
          "CREATE TABLE t (id INT PRIMARY KEY) CHARSET utf8mb4",
          "INSERT INTO t VALUES (1)",
          "CREATE TABLE cased (id INT PRIMARY KEY, e ENUM('a', 'A')) COLLATE utf8mb4_bin",
          "INSERT INTO cased VALUES (1, 'A')");
      replica.verify(server, "");

      sql.run(
          "ALTER TABLE t ADD a ENUM('ae', 'ä', 'i', 'j') DEFAULT 'ä', ADD b SET('да', 'нет', '是', '否') DEFAULT 'нет'",
          "ALTER TABLE t ADD c ENUM('a', 'A') COLLATE utf8mb4_bin DEFAULT 'A'",
          "ALTER TABLE t ADD d ENUM('klein', 'groß') CHARSET latin1",
          "CREATE TABLE plain (id INT PRIMARY KEY, e ENUM('new', 'paid') DEFAULT 'paid') CHARSET utf8mb4",
          "INSERT INTO plain (id) VALUES (1)",
          "ALTER TABLE plain CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci");
      replica.verify(server, "");

      sql.run("ALTER TABLE t ADD german ENUM('ae', 'ä') COLLATE utf8mb4_german2_ci DEFAULT 'ä'");
      replica.verify(server, "t");

      // The default collation of latin1 is Swedish.
      sql.run("ALTER TABLE t ADD swedish ENUM('y', 'ü') CHARSET latin1");
      replica.verify(server, "t");

      sql.run("ALTER TABLE cased CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci");
      replica.verify(server, "cased");

      sql.run("ALTER TABLE cased ALTER e SET DEFAULT 'A'", "INSERT INTO cased (id) VALUES (2)");
      replica.verify(server, "cased");

      sql.run(
          "CREATE TABLE roman (id INT PRIMARY KEY, e SET('i', 'j') DEFAULT 'j') COLLATE utf8mb4_roman_ci",
          "INSERT INTO roman (id) VALUES (1)");
      replica.verify(server, "roman");
      sql.run("INSERT INTO roman (id) VALUES (2)");
      replica.verify(server, "");
    }
  }
}
