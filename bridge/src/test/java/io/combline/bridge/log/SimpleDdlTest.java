package io.combline.bridge.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.bridge.table.PresentTables;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SimpleDdlTest {
  /** A catalog with one table, whose columns are numbers and whose first column is its key. */
  private record Catalog(String columns) implements PresentTables {
    @Override
    public boolean selects(TableName table) {
      return true;
    }

    @Override
    public List<Source.Estimate> tables() {
      return List.of();
    }

    @Override
    public Optional<TableSchema> describe(TableName table) {
      List<Column> all = new ArrayList<>();
      for (String name : columns.split(" ", -1)) {
        all.add(
            new Column(
                all.size() + 1, name, "NUMBER", ColumnType.of(Kind.INT), true, "", null, Map.of()));
      }
      return Optional.of(
          new TableSchema(
              table, "", all, List.of(1), List.of(), List.of(), all.size(), false, Map.of()));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          alter table app.t add (b number(5) default -7); | ID A B | 1 ID null, 2 A null, 3 B -7
          ALTER TABLE "APP"."T" ADD "B" NUMBER (5, 0) | ID A B | 1 ID null, 2 A null, 3 B null
          ALTER TABLE t RENAME COLUMN a TO b | ID B | 1 ID null, 2 B null
          ALTER TABLE t DROP COLUMN a | ID | 1 ID null
          ALTER TABLE t DROP COLUMN id | A |
          ALTER TABLE t ADD b NUMBER(5) DEFAULT 1.5 | ID A B |
          ALTER TABLE t ADD b NUMBER(5) DEFAULT s.NEXTVAL | ID A B |
          ALTER TABLE t ADD b NUMBER(5) GENERATED ALWAYS AS IDENTITY | ID A B |
          ALTER TABLE t ADD b DATE | ID A B |
          ALTER TABLE t ADD b NUMBER(5) | ID A B C |
          ALTER TABLE t DROP COLUMN a DROP PARTITION p | ID |
          ALTER TABLE t TRUNCATE PARTITION p | ID A |
          """)
  void onlyCertainStatementsAreFollowed(String ddl, String columnsNow, String expected) {
    TableSchema before = new Catalog("ID A").describe(new TableName("APP", "T")).orElseThrow();
    assertThat(SimpleDdl.changesNoRow(ddl) || SimpleDdl.truncates(ddl)).isFalse();
    assertThat(
            SimpleDdl.alter(ddl, before, new Catalog(columnsNow))
                .map(
                    after ->
                        after.columns().stream()
                            .map(one -> one.id() + " " + one.name() + " " + one.fill())
                            .collect(Collectors.joining(", "))))
        .isEqualTo(Optional.ofNullable(expected));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "create unique index i on t (a);",
        "COMMENT ON TABLE t IS 'x'",
        "ALTER TABLE app.t ADD PARTITION p VALUES LESS THAN (5)"
      })
  void someStatementsChangeNoRow(String ddl) {
    assertThat(SimpleDdl.changesNoRow(ddl)).isTrue();
  }
}
