package io.combline.extractor.postgres.copy;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.KeyRange;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TableReader;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.PgTable;
import io.combline.extractor.postgres.schema.SourceCatalog;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.postgres.value.ValueDecoder;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads a table by ranges of its key, each in a short transaction of its own. */
public record ChunkReader(
    SourceServer server, SourceCatalog catalog, TableSchema schema, long maxRows)
    implements TableReader {
  public static final long MAX_CHUNK_ROWS = 250_000;
  private static final long MAX_CHUNK_BYTES = 256L << 20;

  private interface Read<T> {
    T run(SqlSession session, PgTable table) throws SQLException;
  }

  @Override
  public Optional<String> split(KeyRange range) {
    return reading(
        (session, table) -> {
          if (!hasBuiltInKey(table)) {
            return Optional.empty();
          }
          long rowBytes = Math.max(1, table.bytes() / Math.max(1, table.rows()));
          long rows =
              table.rows() == 0
                  ? maxRows
                  : Math.max(1, Math.min(maxRows, MAX_CHUNK_BYTES / rowBytes));
          List<Column> key = schema.keyColumns();
          List<SqlSession.Row> found =
              session.scan(
                  "SELECT %s FROM %s WHERE %s ORDER BY %1$s OFFSET %d LIMIT 2"
                      .formatted(CopyRows.names(key), table.rowsOf(), within(range), rows - 1));
          return found.size() < 2
              ? Optional.empty()
              : Optional.of(
                  key.stream()
                      .map(column -> SqlSession.literal(found.get(0).text(column.name())))
                      .collect(Collectors.joining(", ")));
        });
  }

  /**
   * Only keys of built-in types are split, since other types compare by operators that are outside
   * our search path.
   */
  private boolean hasBuiltInKey(PgTable table) {
    return table.attributes().stream()
        .filter(one -> schema.key().contains(one.number()))
        .allMatch(one -> one.type().builtIn());
  }

  /** Returns the SQL condition for a range. Each of its bounds is a list of literals. */
  private String within(KeyRange range) {
    String key = "(" + CopyRows.names(schema.keyColumns()) + ")";
    return (range.after() == null ? "true" : key + " > (" + range.after() + ")")
        + (range.through() == null ? "" : " AND " + key + " <= (" + range.through() + ")");
  }

  @Override
  public void read(KeyRange range, RowSink sink) {
    copy(within(range), sink);
  }

  @Override
  public void readKeys(List<List<String>> keys, RowSink sink) {
    if (!keys.isEmpty()) {
      copy(
          keys.stream()
              .map(this::tuple)
              .collect(
                  Collectors.joining(
                      ", ", "(" + CopyRows.names(schema.keyColumns()) + ") IN (", ")")),
          sink);
    }
  }

  private String tuple(List<String> key) {
    List<Column> columns = schema.keyColumns();
    return IntStream.range(0, key.size())
        .mapToObj(
            i -> SqlSession.literal(ValueDecoder.fromStaging(columns.get(i).type(), key.get(i))))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private void copy(String condition, RowSink sink) {
    reading(
        (session, table) -> {
          CopyRows.read(session, schema, table.rowsOf() + " WHERE " + condition, sink);
          return true;
        });
  }

  private <T> T reading(Read<T> read) {
    return server.call(
        "read " + schema.name(),
        session -> {
          CatalogFingerprint expected = CatalogFingerprint.of(schema);
          CopyRows.begin(
              session, (expected.partitioned() ? "" : "ONLY ") + SqlSession.quote(schema.name()));
          PgTable table =
              catalog
                  .one(session, schema.name())
                  .filter(
                      now ->
                          now.table().relation().oid() == expected.oid()
                              && layout(now.schema()).equals(layout(schema)))
                  .orElseThrow(
                      () -> ComblineException.check("its columns changed while it was read"))
                  .table();
          T result = read.run(session, table);
          session.commit();
          return result;
        });
  }

  private static List<?> layout(TableSchema table) {
    return table.columns().stream().map(one -> List.of(one.id(), one.name(), one.type())).toList();
  }
}
