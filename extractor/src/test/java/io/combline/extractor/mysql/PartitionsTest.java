package io.combline.extractor.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Column;
import io.combline.core.model.TableName;
import io.combline.core.spi.TextValues;
import io.combline.extractor.mysql.schema.Constants;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.testing.MemoryTable;
import io.combline.extractor.testing.TextRows;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the partition cases without a server. {@link PartitionsIT} shows that servers agree. */
class PartitionsTest {
  private static final TableName TABLE = new TableName("shop", "t");

  static Stream<Arguments> cases() {
    return Stream.of("MySQL", "MariaDB")
        .flatMap(flavor -> PartitionCase.of(flavor).stream().map(one -> Arguments.of(flavor, one)));
  }

  @ParameterizedTest(name = "{1} in {0}")
  @MethodSource("cases")
  void leavesTheRightRows(String flavor, PartitionCase one) {
    OfflineLog log = new OfflineLog(flavor);
    log.run(one.create("model"));
    log.run("CREATE TABLE t LIKE model");
    one.rows().forEach(row -> insert(log.sink.tables.get(TABLE), row));

    one.alters("t").forEach(log::run);

    assertThat(PartitionCase.resultOf(log.sink.tables.get(TABLE))).isEqualTo(one.result());
  }

  private static void insert(MemoryTable table, List<String> literals) {
    TextRows sink = new TextRows(table.schema(), table::apply);
    sink.beginInsert();
    for (int i = 0; i < literals.size(); i++) {
      Column column = table.schema().columns().get(i);
      String literal = literals.get(i);
      String text =
          literal.equals("NULL")
              ? null
              : Constants.ofString(SqlType.of(column), literal.replace("'", ""), Optional.empty())
                  .orElseThrow()
                  .text();
      TextValues.push(column.type(), text, sink);
    }
    sink.endRow();
  }
}
