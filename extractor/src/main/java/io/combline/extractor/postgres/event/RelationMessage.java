package io.combline.extractor.postgres.event;

import io.combline.core.model.Column;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.ChangeStatistics;
import io.combline.extractor.postgres.schema.PgType;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A Relation message, which lists the columns that a table's next rows in the log have. */
public record RelationMessage(long oid, TableName name, List<LoggedColumn> fields) {
  /**
   * @param identifies whether the column is in the replica identity, so that old rows have it
   */
  record LoggedColumn(boolean identifies, String name, long type) {}

  public static RelationMessage parse(ByteBuffer message) {
    long oid = Integer.toUnsignedLong(message.getInt());
    TableName name = new TableName(string(message), string(message));
    // This skips the kind of its replica identity.
    message.position(message.position() + 1);
    List<LoggedColumn> fields = new ArrayList<>();
    for (int left = message.getShort(); left > 0; left--) {
      fields.add(
          new LoggedColumn(
              (message.get() & 1) != 0, string(message), Integer.toUnsignedLong(message.getInt())));
      message.position(message.position() + Integer.BYTES);
    }
    return new RelationMessage(oid, name, fields);
  }

  private static String string(ByteBuffer message) {
    int start = message.position();
    int end = start;
    while (message.get(end) != 0) {
      end++;
    }
    message.position(end + 1);
    return new String(
        message.array(), message.arrayOffset() + start, end - start, StandardCharsets.UTF_8);
  }

  /**
   * Returns the index in a logged row of each of the schema's columns, or empty if the two do not
   * fit.
   */
  public Optional<int[]> indexes(TableSchema schema) {
    List<Column> columns = schema.columns();
    if (fields.size() != columns.size()) {
      return Optional.empty();
    }
    boolean byName = CatalogFingerprint.of(schema).partitioned();
    boolean hasOldRows = !ChangeStatistics.isAppendOnly(schema);
    List<String> names = fields.stream().map(LoggedColumn::name).toList();
    int[] indexes = new int[columns.size()];
    for (int i = 0; i < indexes.length; i++) {
      Column column = columns.get(i);
      indexes[i] = byName ? names.indexOf(column.name()) : i;
      if (indexes[i] < 0) {
        return Optional.empty();
      }
      LoggedColumn field = fields.get(indexes[i]);
      boolean needed = hasOldRows && (schema.key().isEmpty() || schema.key().contains(column.id()));
      if (PgType.printedAs(field.type()) != PgType.printedAs(CatalogFingerprint.type(column))
          || (needed && !field.identifies())) {
        return Optional.empty();
      }
    }
    return Optional.of(indexes);
  }
}
