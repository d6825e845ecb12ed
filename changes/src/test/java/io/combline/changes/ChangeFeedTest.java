package io.combline.changes;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.PublishedName;
import io.combline.core.model.RawValue;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedValues;
import io.combline.core.model.UncompactedChanges;
import io.combline.core.model.ValueConversion;
import io.combline.hdfs.staging.StagingReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeFeedTest extends StorageFixture {
  private static final TableSchema SCHEMA =
      TestTable.schema(
          List.of(
              TestTable.column(1, Kind.INT),
              TestTable.column(2, Kind.INT),
              TestTable.column(3, Kind.INT)),
          1);

  @ParameterizedTest
  @ValueSource(longs = {20_000, 1 << 26})
  void givesTheDifferenceBetweenTwoStatesOfAModel(long memoryBytes) {
    Random random = new Random(memoryBytes);
    TestTable table = new TestTable(folder, SCHEMA);
    table.addPart(List.of(List.of(0, 0, 0)));
    List<Map<Integer, List<Integer>>> states =
        new ArrayList<>(List.of(Map.of(0, List.of(0, 0, 0))));
    while (states.size() <= 600) {
      Map<Integer, List<Integer>> rows = new HashMap<>(states.get(states.size() - 1));
      int id = random.nextInt(60);
      List<Integer> old = rows.remove(id);
      List<Integer> row = new ArrayList<>(List.of(id, random.nextInt(2), random.nextInt(2)));
      if (old == null) {
        table.insert(row);
        rows.put(id, row);
      } else if (random.nextInt(3) == 0) {
        table.delete(old);
      } else {
        int unset = 1 + random.nextInt(2);
        row.set(unset, old.get(unset));
        table.update(new boolean[] {true, unset != 1, unset != 2}, row);
        rows.put(id, row);
      }
      states.add(rows);
    }
    table.commit();
    History history = historyOf(table, 5);

    for (int since : List.of(5, 100, 590, 600)) {
      int until = since + random.nextInt(601 - since);
      List<String> changes = new ArrayList<>();
      new ChangeFeed(folder, history, since, until, memoryBytes)
          .read(SCHEMA, change -> changes.add(change.kind() + Arrays.toString(change.values())));
      assertThat(changes)
          .containsExactlyInAnyOrderElementsOf(difference(states.get(since), states.get(until)));
    }
    for (int until : List.of(5, 20, 600)) {
      List<String> changes = new ArrayList<>();
      new ChangeFeed(folder, history, ChangeFeed.START, until, memoryBytes)
          .read(SCHEMA, change -> changes.add(change.kind() + Arrays.toString(change.values())));
      assertThat(changes)
          .containsExactlyInAnyOrderElementsOf(difference(Map.of(), states.get(until)));
    }
  }

  private static History historyOf(TestTable table, long since) {
    PublishedName name = new PublishedName("shop", "t", Map.of());
    HistoryEpoch epoch =
        new HistoryEpoch(since, HistoryEpoch.Kind.ROWS, SCHEMA.name(), name, SCHEMA, since, "");
    return History.empty(9, TestTable.ID, epoch, 0)
        .withUncompacted(
            new UncompactedChanges(
                TestTable.ID,
                since,
                UncompactedChanges.OPEN,
                1,
                table.fileSet(),
                Map.of(1, 1, 2, 2, 3, 3),
                true,
                false));
  }

  private static List<String> difference(
      Map<Integer, List<Integer>> before, Map<Integer, List<Integer>> after) {
    List<String> changes = new ArrayList<>();
    before.forEach(
        (id, row) -> {
          if (!row.equals(after.get(id))) {
            changes.add(after.containsKey(id) ? "update" + after.get(id) : "delete" + row);
          }
        });
    after.keySet().stream()
        .filter(id -> !before.containsKey(id))
        .forEach(id -> changes.add("insert" + after.get(id)));
    return changes;
  }

  @Test
  void aKeysLinesGiveTheSameRowInAnyOrder() {
    List<HistoryLine> lines =
        new ArrayList<>(
            List.of(
                line("I", 1, 1, 1, 1),
                line("U101", 2, 1, null, 2),
                line("D", 3, 1, null, null),
                line("I", 3, 2, 3, 3),
                line("U110", 4, 1, 4, null),
                line("U111", 4, 2, 5, 5),
                line("U110", 5, 1, 6, null)));
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      Collections.shuffle(lines, random);
      KeyState state = new KeyState();
      lines.forEach(state);
      assertThat(state.row().values()).containsExactly(7, 6, 5);
    }
  }

  private static HistoryLine line(
      String op, long seqno, long rowId, Integer first, Integer second) {
    TypedRow.Operation operation = TypedRow.Operation.ofLetter(op.charAt(0));
    Object[] values = {7, first, second};
    return new HistoryLine(
        new TypedRow(operation, seqno, StagingReader.columnsSetBy(op), values), rowId);
  }

  @ParameterizedTest
  @CsvSource({
    "INT, 7, SMALLINT, 7",
    "INT, 70000, SMALLINT,",
    "BIGINT, 5000000000, INT,",
    "INT, 7, DECIMAL, 7.00",
    "INT, 100, DECIMAL,",
    "DOUBLE, 1.234, DECIMAL,",
    "DOUBLE, 0.1234567891234, FLOAT,",
    "FLOAT, 0.1, DOUBLE, 0.10000000149011612",
    "STRING, 01, INT,",
    "STRING, yes, BOOLEAN,",
    "STRING, soon, DATE,",
    "DATE, 2020-01-02, TIMESTAMP, 2020-01-02 00:00:00",
    "TIMESTAMP, 2020-01-02 03:04:05, DATE,",
    "DECIMAL, 1.50, STRING, 1.50"
  })
  void anOldValueEqualsANewOneOnlyIfItsNewTypeHoldsIt(Kind from, String old, Kind to, String now) {
    Object converted =
        ValueConversion.convert(TypedValues.parse(type(from), old), type(from), type(to));

    assertThat(converted)
        .isEqualTo(now == null ? new RawValue(old) : TypedValues.parse(type(to), now));
  }

  private static ColumnType type(Kind kind) {
    return kind == Kind.DECIMAL ? ColumnType.decimal(4, 2) : ColumnType.of(kind);
  }
}
