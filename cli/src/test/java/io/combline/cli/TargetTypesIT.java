package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Table;
import io.combline.sandbox.TestServers;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.dialect.WarehouseDialects;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The dialects and the templates of {@code ddlscan} each have the warehouses' types, and must
 * agree.
 */
class TargetTypesIT {
  private static final List<String> TYPES =
      List.of(
          "BOOLEAN",
          "TINYINT",
          "TINYINT UNSIGNED",
          "SMALLINT",
          "MEDIUMINT",
          "INT",
          "INT UNSIGNED",
          "BIGINT",
          "BIGINT UNSIGNED",
          "BIT(1)",
          "BIT(64)",
          "DECIMAL(5,2)",
          "DECIMAL(38,30)",
          "DECIMAL(38,31)",
          "DECIMAL(60,2)",
          "DECIMAL(65,38)",
          "FLOAT",
          "DOUBLE",
          "YEAR",
          "DATE",
          "TIME(6)",
          "DATETIME(3)",
          "TIMESTAMP NULL",
          "CHAR(3)",
          "VARCHAR(16250) CHARACTER SET latin1",
          "VARCHAR(16251) CHARACTER SET latin1",
          "TINYTEXT",
          "TEXT",
          "MEDIUMTEXT",
          "LONGTEXT",
          "JSON",
          "UUID",
          "INET6",
          "ENUM('a','it''s')",
          "SET('a','bc')",
          "BINARY(4)",
          "VARBINARY(9)",
          "TINYBLOB",
          "BLOB",
          "MEDIUMBLOB",
          "LONGBLOB",
          "POINT");

  @TempDir Path folder;

  @Test
  void ddlscanGivesEveryColumnItsDialectsType() {
    String columns =
        IntStream.range(0, TYPES.size())
            .mapToObj(i -> "c" + i + " " + TYPES.get(i))
            .collect(Collectors.joining(", "));
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE t (id INT, code VARCHAR(20), " + columns + ", PRIMARY KEY (id, code))");
    Project project = Project.withoutHive(folder).target(Mart.postgres());
    String source = project.source(shop);
    project.run("sync");
    Table table = project.state(source).sourceTables().get(0);

    for (String name : List.of("postgresql", "greenplum", "vertica", "singlestore")) {
      WarehouseDialect dialect = WarehouseDialects.named(name);
      List<String> expected =
          dialect
              .tableSchema(table.served().schema(), table.publishedName(), Set.of())
              .columns()
              .stream()
              .map(column -> dialect.quote(column.name()) + " " + column.sqlType())
              .toList();
      List<String> arguments =
          List.of(
              "ddlscan",
              "-conf",
              project.config().toString(),
              "-db",
              shop.name(),
              "-template",
              "ddl-mysql-" + name + ".vm");
      String ddl = new Running(arguments, "", Map.of()).await().expect(0).out();
      assertThat(
              ddl.lines()
                  .filter(line -> line.matches(" +[\"`].*"))
                  .map(line -> line.strip().replaceFirst(",$", "")))
          .as(name)
          .hasSize(TYPES.size() + 2)
          .containsExactlyElementsOf(expected);
    }
  }
}
