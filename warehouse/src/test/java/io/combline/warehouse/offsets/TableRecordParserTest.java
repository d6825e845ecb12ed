package io.combline.warehouse.offsets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.ColumnType;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.warehouse.model.Grant;
import io.combline.warehouse.model.TargetColumn;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableRecordParserTest {
  private static final TargetColumn PRICE =
      new TargetColumn(2, false, true, "price", ColumnType.decimalOrNaN(5, 2), "DECIMAL(5,2)");

  private static final String FORMAT_1 =
      """
      {"name":"t","held":{"tableId":7,"origin":1,"version":3,"fields":[{"columnId":2,"raw":false,\
      "inKey":true,"name":"price","type":{"kind":"DECIMAL","precision":5,"scale":2,"withNaN":true},\
      "sqlType":"DECIMAL(5,2)"}]},"commit":4,"follows":true,"state":"CURRENT","reason":null,\
      "behindSinceMillis":0}\
      """;

  private static final String FORMAT_2 =
      """
      {"format":2,"name":"t","follows":false,"state":"STALE","reason":"why","behindSinceMillis":5,\
      "held":{"tableId":7,"origin":1,"version":3,"fields":[{"columnId":2,"raw":false,"inKey":true,\
      "name":"price","sqlType":"DECIMAL(5,2)","type":{"kind":"DECIMAL","precision":5,"scale":2,\
      "withNaN":true}}],"changedBy":800,"dropped":true,"deadRows":12,"sourceName":{"schema":"shop","table":"T"},\
      "formerNames":[{"schema":"shop","table":"old"}],\
      "withheld":[{"privilege":"SELECT","column":"price","role":"ann","grantable":true}]}}\
      """;

  @Test
  void formatOneIsStillRead() {
    LoadedVersion loaded =
        new LoadedVersion(7, 1, 3, List.of(PRICE), 0, 0, null, false, List.of(), List.of());
    assertThat(TableRecordParser.fromJson(FORMAT_1, 9))
        .isEqualTo(new TableRecord("t", loaded, 9, true, Table.State.CURRENT, null, 0));
  }

  @Test
  void formatTwoIsWrittenAsItIsRead() {
    List<Grant> withheld = List.of(new Grant("SELECT", "price", "ann", true));
    LoadedVersion loaded =
        new LoadedVersion(
            7,
            1,
            3,
            List.of(PRICE),
            800,
            12,
            new TableName("shop", "T"),
            true,
            withheld,
            List.of(new TableName("shop", "old")));
    TableRecord record = new TableRecord("t", loaded, 9, false, Table.State.STALE, "why", 5);
    assertThat(TableRecordParser.toJson(record)).isEqualTo(FORMAT_2);
    assertThat(TableRecordParser.fromJson(FORMAT_2, 9)).isEqualTo(record);
  }

  @Test
  void aNewerOrDamagedRecordIsRefused() {
    assertThatThrownBy(() -> TableRecordParser.fromJson(FORMAT_2.replace("t\":2,", "t\":3,"), 9))
        .hasMessageContaining("has format 3");
    assertThatThrownBy(() -> TableRecordParser.fromJson(FORMAT_1.replace("\"origin\":1,", ""), 9))
        .hasMessageContaining("no valid origin");
    assertThatThrownBy(() -> TableRecordParser.fromJson(FORMAT_2.replace("SELECT", "ALL; --"), 9))
        .hasMessageContaining("is damaged");
  }
}
