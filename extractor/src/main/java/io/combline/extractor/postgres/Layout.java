package io.combline.extractor.postgres;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A Relation message: the columns that a table's next rows in the log have. */
record Layout(long oid, List<Field> fields) {
  /**
   * @param identifies whether old rows have it
   */
  record Field(boolean identifies, String name, String type) {}

  static Layout parse(ByteBuffer message) {
    long oid = Integer.toUnsignedLong(message.getInt());
    skipNames(message);
    List<Field> fields = new ArrayList<>();
    for (int left = message.getShort(); left > 0; left--) {
      fields.add(
          new Field(
              (message.get() & 1) != 0,
              string(message),
              Integer.toUnsignedString(message.getInt())));
      message.position(message.position() + Integer.BYTES);
    }
    return new Layout(oid, fields);
  }

  /** The schema, the table and the kind of its replica identity. */
  private static void skipNames(ByteBuffer message) {
    string(message);
    string(message);
    message.position(message.position() + 1);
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

  /** For each of the schema's columns, its place in a logged row; empty if the two do not fit. */
  Optional<int[]> places(TableSchema schema) {
    List<Column> columns = schema.columns();
    if (fields.size() != columns.size()) {
      return Optional.empty();
    }
    boolean byName = Fingerprint.of(schema).partitioned();
    List<String> names = fields.stream().map(Field::name).toList();
    int[] places = new int[columns.size()];
    for (int i = 0; i < places.length; i++) {
      Column column = columns.get(i);
      places[i] = byName ? names.indexOf(column.name()) : i;
      if (places[i] < 0) {
        return Optional.empty();
      }
      Field field = fields.get(places[i]);
      boolean needed = schema.key().isEmpty() || schema.key().contains(column.id());
      if (!field.type().equals(column.attributes().get(Fingerprint.TYPE))
          || (needed && !field.identifies())) {
        return Optional.empty();
      }
    }
    return Optional.of(places);
  }
}
