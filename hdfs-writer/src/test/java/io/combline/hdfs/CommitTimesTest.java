package io.combline.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.Folder;
import io.combline.core.model.Position;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.ViewState;
import io.combline.core.spi.PartWriter;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommitTimesTest {
  private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");

  /**
   * Each transaction's milliseconds after the start, by seqno from 1. The clock steps back twice.
   */
  private static final List<Integer> MILLIS =
      List.of(0, 500, 1000, 1000, 3000, 2000, 1500, 2500, 4000);

  private static final int ROWS_PER_PART = 3;

  @Test
  void findsTheFirstLaterTransactionInPartsOfAnyOrder(@TempDir Path root) {
    try (Storage storage = Storage.open(root.toUri().toString())) {
      SourceFolder folder = storage.source("s");
      SourceState state = write(folder, List.of(2, 0, 1));
      for (int millis = -250; millis <= 4250; millis += 250) {
        int expected = 0;
        while (expected < MILLIS.size() && MILLIS.get(expected) <= millis) {
          expected++;
        }
        assertThat(CommitTimes.seqnoAt(folder, state, START.plusMillis(millis)))
            .as("after %d ms", millis)
            .isEqualTo(expected);
      }
    }
  }

  private static SourceState write(SourceFolder folder, List<Integer> parts) {
    SchemaVersion version = Examples.version(Kind.BIGINT, Kind.TIMESTAMP);
    TableFileSet fileSet = TableFileSet.empty(version, 0);
    for (int part : parts) {
      Folder place = Folder.part(SourceState.TRANSACTIONS, 1, part + 1);
      try (PartWriter writer =
          new FolderStorage(folder).files().newPart(place, version, () -> {})) {
        for (int row = part * ROWS_PER_PART; row < (part + 1) * ROWS_PER_PART; row++) {
          LocalDateTime time =
              LocalDateTime.ofInstant(START.plusMillis(MILLIS.get(row)), ZoneOffset.UTC);
          Examples.insert(writer, version, Integer.toString(row + 1), time.toString());
        }
        fileSet = fileSet.plusPart(writer.finish());
      }
    }
    Table table =
        Table.unknown(SourceState.TRANSACTIONS, version.schema().name()).withServed(fileSet);
    return new SourceState(
        "",
        1,
        MILLIS.size(),
        Position.NONE,
        0,
        Map.of(table.id(), table),
        List.of(),
        Map.of(),
        ViewState.PUBLISHED,
        Map.of(),
        null);
  }
}
