package io.combline.workflows.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.DataFile;
import io.combline.core.model.LineStatistics;
import io.combline.core.model.MergePolicy;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Segment;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.util.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DueTablesTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # merge.rows, table id, lines, minutes staged, awaited by a target; due, on the timer, in a sync
          ,        1, 1500000,  5, false, false, false, false
          ,        1, 2500000,  5, false, true,  true,  true
          ,        1, 2500000,  0, false, true,  false, true
          ,        1, 2500000,  5, true,  false, false, false
          ,        1,       1, 61, true,  true,  true,  false
          ,        0, 1500000,  0, false, true,  true,  false
          2,       1,       2,  0, false, true,  true,  false
          9000000, 1, 2500000,  5, false, false, false, false
          9000000, 1,       1, 61, false, true,  true,  false
          """)
  void aTableOfFiftyMillionRows(
      @Nullable Long rows,
      long id,
      long lines,
      int minutes,
      boolean awaited,
      boolean due,
      boolean onTimer,
      boolean inSync) {
    TableName name = new TableName("shop", "items");
    TableSchema schema =
        new TableSchema(name, "", List.of(), List.of(), List.of(), List.of(), 0, false, Map.of());
    long opened = Clock.SYSTEM.millis() - Duration.ofMinutes(minutes).toMillis();
    Table table =
        Table.unknown(id, name)
            .withServed(
                TableFileSet.empty(new SchemaVersion(1, schema), 0)
                    .plusPart(new Part(1, 1, 50_000_000, 0, List.of(), List.of(), List.of()))
                    .withSegment(
                        Segment.empty(1, 1, opened)
                            .plus(new DataFile("a", 0, 0, lines), LineStatistics.unknown(false))));
    MergePolicy policy =
        new MergePolicy(
            Duration.ofHours(1),
            rows == null ? OptionalLong.empty() : OptionalLong.of(rows),
            Duration.ZERO);
    DueTables tables = new DueTables(policy, unused -> awaited, Clock.SYSTEM);
    assertThat(List.of(tables.isDue(table), tables.isDueOnTimer(table), tables.isDueInSync(table)))
        .containsExactly(due, onTimer, inSync);
  }
}
