package io.combline.hdfs;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TextValues;
import io.combline.hdfs.staging.CsvStagingFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

final class Examples {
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

  /** With | for byte 1. */
  static String text(CsvStagingFile file) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    file.writeTo(out);
    return out.toString(StandardCharsets.UTF_8).replace('\1', '|');
  }
}
