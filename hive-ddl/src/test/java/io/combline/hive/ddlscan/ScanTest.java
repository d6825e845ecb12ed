package io.combline.hive.ddlscan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.UniqueKey;
import io.combline.hive.Schemas;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScanTest {
  private static final TableSchema ORDERS =
      new TableSchema(
          new TableName("shop", "orders"),
          "",
          List.of(
              column(1, "id", "int(10) unsigned", ColumnType.of(Kind.BIGINT)),
              column(2, "code", "varchar(20)", ColumnType.of(Kind.STRING)),
              column(3, "state", "enum('a unsigned','it''s')", ColumnType.of(Kind.STRING))),
          List.of(1, 2),
          List.of(
              new UniqueKey("PRIMARY", true, List.of(1, 2)),
              new UniqueKey("nullable", false, List.of(3)),
              new UniqueKey("by_code", false, List.of(2))),
          List.of(),
          3,
          false,
          Map.of());
  private static final TableSchema LOG = Schemas.of("log", "line STRING");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n"})
  void usersTemplateHasTungstensContext(String lineEnd) throws IOException {
    Files.writeString(
        folder.resolve("count.vm"), "\uFEFF#if(!$n)#set($n = 0)#end#set($n = $n + 1)");
    String template =
        """
        \uFEFF#parse("count.vm")
        $n $first $last $table.getSchema().$table.getName() ##
        #set($key = $table.getPrimaryKey())
        #if($key)$key.getName() $table.getPKFromUniqueIndex().getName()#{else}no key#end

        #foreach($c in $table.getAllColumns())
        $velocityCount $c.getName() $c.getTypeDescription() $c.getType() $c.getLength() $c.isSigned() $c.isNotNull()
        #end
        #if($last)
        $dbName $user $url $colour #if($empty)empty is true#end $enum.largestElementLen("ENUM('ab','c')")
        $reservedWordsOracle.contains("ROWID") $reservedWordsMySQL.contains("LIMIT") ##
        $velocity.resourceExists("count.vm") $velocity.resourceExists("shop.log.pk") $db.findTable("shop", "log")
        #end
        """;
    assertThat(own(template.replace("\n", lineEnd), ORDERS, LOG))
        .isEqualTo(
            """
            1 true false shop.orders PRIMARY by_code
            1 id INT(10) UNSIGNED 4 0 false true
            2 code VARCHAR(20) 12 20 true true
            3 state ENUM('A UNSIGNED','IT''S') 1 10 true false
            2 false true shop.log no key
            1 line STRING 1111 0 true false
            shop etl jdbc:mysql://etl:***@db1:3306/?password=***&a=b red empty is true 2
            true true true false shop.log
            """);
  }

  @Test
  void withoutTablesRendersOnceWithNone() throws IOException {
    assertThat(own("#if(!$table)none#end")).isEqualTo("none");
  }

  @Test
  void faultyTemplateIsNamedWithItsCause() {
    assertThatThrownBy(() -> own("\n#if(", LOG)).hasMessageContainingAll("own.vm", "line 2");
    assertThatThrownBy(() -> own("#parse('gone.vm')", LOG)).hasMessageContaining("gone.vm");
    assertThatThrownBy(() -> Scans.bundled("gone.vm", Map.of()))
        .hasMessageContainingAll("gone.vm", "ddl-check-pkeys.vm");
    assertThatThrownBy(() -> Scans.bundled("ddl-mysql-hive-0.10.vm", Map.of("drop", "yes"), LOG))
        .hasMessageStartingWith("Invalid -opt drop yes");
  }

  @ParameterizedTest
  @FieldSource("io.combline.hive.ddlscan.Scan#BUNDLED")
  void bundledTemplateHasHelpAndDestroysNothing(String template) {
    assertThat(Scans.bundled(template, Map.of("help", "me")))
        .containsPattern("-opt|no options")
        .doesNotContain("CREATE");
    assertThat(Scans.bundled(template, Map.of(), ORDERS, LOG))
        .contains("log")
        .doesNotContain("DROP", "TRUNCATE", "hid/den", "hid;den", "$");
  }

  @Test
  void checkListsTablesWithoutAPrimaryKey() {
    assertThat(Scans.bundled("ddl-check-pkeys.vm", Map.of(), ORDERS, LOG))
        .endsWith("shop\n/* ERROR: shop.log has no primary key! */\n");
  }

  @Test
  void impalaGetsAnExternalTableOverEachOfKudus() {
    assertThat(
            Scans.bundled(
                "ddl-mysql-impala-kudu.vm",
                Map.of("schemaPrefix", "fresh_", "prefix", "k_", "source", "eu"),
                ORDERS,
                LOG))
        .containsOnlyOnce("CREATE DATABASE IF NOT EXISTS `fresh_shop`;")
        .contains(
            """
        CREATE EXTERNAL TABLE IF NOT EXISTS `fresh_shop`.`orders`
        STORED AS KUDU
        TBLPROPERTIES ('kudu.table_name' = 'k_eu_shop.orders');
        """);
  }

  @Test
  void metadataIsJson() {
    assertThat(
            Scans.bundled("ddl-mysql-hive-metadata.vm", Map.of("schemaPrefix", "a_"), ORDERS, LOG))
        .isEqualToIgnoringWhitespace(
            """
            {"tables": [
              {"schema": "a_shop", "name": "orders", "keys": ["id", "code"], "columns": [
                {"name": "id", "type": "BIGINT"}, {"name": "code", "type": "STRING"},
                {"name": "state", "type": "STRING"}]},
              {"schema": "a_shop", "name": "log", "columns": [{"name": "line", "type": "STRING"}]}]}
            """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tinyint                | TINYINT       | INT                     | SMALLINT
          int unsigned           | BIGINT        | INT                     | BIGINT
          bigint unsigned        | DECIMAL(20,0) | NUMERIC(20,0)           | DECIMAL(20,0)
          decimal(8,2) unsigned  | DECIMAL(8,2)  | NUMERIC(8,2)            | DECIMAL(8,2)
          decimal(65,30)         | STRING        | NUMERIC(65,30)          | VARCHAR(67)
          float                  | FLOAT         | DOUBLE PRECISION        | REAL
          datetime(6)            | TIMESTAMP     | TIMESTAMP               | TIMESTAMP
          time(6)                | STRING        | VARCHAR(17)             | VARCHAR(17)
          varchar(20)            | STRING        | VARCHAR(80)             | VARCHAR(80)
          text                   | STRING        | LONG VARCHAR(1048576) WARN | VARCHAR(65535) WARN
          blob                   | BINARY        | LONG VARBINARY(65535)   | VARBYTE(65535)
          BLOB                   | BINARY        | LONG VARBINARY(1048576) WARN | VARBYTE(16777216) WARN
          json                   | STRING        | LONG VARCHAR(1048576) WARN | VARCHAR(65535) WARN
          binary(16)             | BINARY        | VARBINARY(16)           | VARBYTE(16)
          longblob               | BINARY        | LONG VARBINARY(1048576) WARN | VARBYTE(16777216) WARN
          """)
  void warehouseTypes(String source, String hive, String vertica, String redshift) {
    ColumnType type = Schemas.of("t", "c " + hive).column(1).type();
    TableSchema table =
        Schemas.of(
            new TableName("s", "t"), "", List.of(column(1, "a\"b", source, type)), List.of());
    Map.of("vertica", vertica, "redshift", redshift)
        .forEach(
            (dialect, expected) ->
                assertThat(
                        Scans.bundled("ddl-mysql-" + dialect + ".vm", Map.of(), table)
                            .replaceAll("/\\* WARN.*\\*/", "WARN"))
                    .endsWith("\"s\".\"t\" (\n  \"a\"\"b\" " + expected + "\n);\n"));
  }

  @Test
  void onlyMySqlLimitsItsText() {
    Column text =
        new Column(
            1,
            "a",
            "text",
            ColumnType.of(ColumnType.Kind.STRING),
            true,
            "",
            null,
            Map.of(Column.CHARSET, "utf8mb4"));
    TableSchema table = Schemas.of(new TableName("s", "t"), "", List.of(text), List.of());

    assertThat(Scans.bundled("ddl-mysql-vertica.vm", Map.of(), table))
        .contains("\"a\" LONG VARCHAR(262140)\n");
  }

  @Test
  void warehouseTablesTakeTheirOptions() {
    Map<String, String> options =
        Map.of("schemaPrefix", "a_", "renameTable", "{schema}_{table}", "drop", "true");
    assertThat(Scans.bundled("ddl-mysql-redshift-staging.vm", options, ORDERS))
        .endsWith(
            """
            CREATE SCHEMA IF NOT EXISTS "a_shop";

            DROP TABLE IF EXISTS "a_shop"."stage_xxx_shop_orders";
            CREATE TABLE IF NOT EXISTS "a_shop"."stage_xxx_shop_orders" (
              tungsten_opcode CHAR(2),
              tungsten_seqno BIGINT,
              tungsten_row_id BIGINT,
              "id" BIGINT,
              "code" VARCHAR(80),
              "state" VARCHAR(40),
              PRIMARY KEY (tungsten_opcode, tungsten_seqno, tungsten_row_id)
            );
            """);
    assertThat(Scans.bundled("ddl-mysql-vertica.vm", Map.of(), ORDERS))
        .endsWith(
            "PRIMARY KEY (\"id\", \"code\")\n) ORDER BY \"id\", \"code\" SEGMENTED BY HASH(\"id\", \"code\") ALL NODES;\n");
    assertThatThrownBy(
            () -> Scans.bundled("ddl-mysql-vertica.vm", Map.of(), LOG, Schemas.of("Log", "a INT")))
        .hasMessageContaining("both shop.log and shop.Log");
  }

  @Test
  void tableFileIsReadAsPeopleSaveIt() throws IOException {
    Path file =
        Files.writeString(folder.resolve("t"), "\uFEFForders \r\n\r\n# all\r\na#b # why\r\n");
    assertThat(TextFiles.tableNames(file)).containsExactly("orders", "a#b");
  }

  private String own(String template, TableSchema... tables) throws IOException {
    Files.writeString(folder.resolve("own.vm"), template);
    return Scans.render(
        new Scan("own.vm", List.of(folder), Map.of("colour", "red", "empty", ""), null), tables);
  }

  private static Column column(int id, String name, String sourceType, ColumnType type) {
    return new Column(id, name, sourceType, type, id > 2, "", null, Map.of());
  }
}
