package io.combline.hdfs;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.Folder;
import io.combline.core.model.Position;
import io.combline.core.model.Recopies;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Segment;
import io.combline.core.model.SourceState;
import io.combline.core.model.Staleness;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.ViewState;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.StagingFile;
import io.combline.core.spi.TextValues;
import io.combline.hdfs.staging.CsvBlock;
import io.combline.hdfs.staging.CsvStagingFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

final class Examples {
  private static final SchemaVersion VERSION = version(Kind.STRING);
  static final Folder SEGMENT = Folder.segment(1, 1, 1);

  private Examples() {}

  static SchemaVersion version(Kind... kinds) {
    return version(
        Stream.of(kinds)
            .map(kind -> kind == Kind.DECIMAL ? ColumnType.decimal(20, 2) : ColumnType.of(kind))
            .toList());
  }

  static SchemaVersion version(List<ColumnType> types) {
    List<Column> columns =
        IntStream.range(0, types.size())
            .mapToObj(
                i -> new Column(i + 1, "column" + i, "", types.get(i), true, "", null, Map.of()))
            .toList();
    return new SchemaVersion(
        1,
        new TableSchema(
            new TableName("shop", "things"),
            "",
            columns,
            List.of(1),
            List.of(),
            List.of(),
            types.size(),
            false,
            Map.of()));
  }

  static void insert(RowSink sink, SchemaVersion version, String... values) {
    sink.beginInsert();
    for (int i = 0; i < values.length; i++) {
      TextValues.push(version.schema().columns().get(i).type(), values[i], sink);
    }
    sink.endRow();
  }

  /** Returns the file's text, with | in place of byte 1. */
  static String text(CsvStagingFile file) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    file.writeTo(out);
    return out.toString(StandardCharsets.UTF_8).replace('\1', '|');
  }

  /** The table is stale in every other commit, so that patches both add and remove members. */
  static SourceState state(long commit) {
    return state(commit, TableFileSet.empty(VERSION, 0));
  }

  static SourceState stateWithEmptySegment(long commit) {
    Segment segment = new Segment(1, 1, 0, 0, 0, false, false, List.of());
    return state(commit, TableFileSet.empty(VERSION, 0).withSegments(List.of(segment)));
  }

  private static SourceState state(long commit, TableFileSet fileSet) {
    Table table =
        new Table(
            1,
            VERSION.schema().name(),
            null,
            fileSet,
            null,
            commit % 2 == 0 ? new Staleness("reason " + commit, Staleness.Recopy.ON_REQUEST) : null,
            0,
            1,
            null,
            commit % 3 == 0 ? null : new Recopies(commit, 2, "cause", 5, 6));
    return new SourceState(
        "id",
        commit,
        commit,
        new Position("at " + commit),
        1,
        Map.of(1L, table),
        List.of(),
        Map.of(),
        ViewState.PUBLISHED,
        Map.of(),
        null);
  }

  static Map<Folder, StagingFile> file(String value) {
    CsvStagingFile file = new CsvBlock(0).file(1, VERSION);
    Examples.insert(file, VERSION, value);
    return Map.of(SEGMENT, file);
  }
}
