package io.combline.extractor.mysql.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.combline.core.model.Column;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.server.SqlLiterals;
import io.combline.extractor.mysql.server.SqlSession;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;

/** Writes the SQL condition that finds rows by their keys, which are given as staging text. */
final class KeyPredicate {
  private KeyPredicate() {}

  static String anyOf(List<Column> columns, List<List<String>> keys) {
    return keys.stream()
        .map(
            key ->
                IntStream.range(0, columns.size())
                    .mapToObj(i -> equal(columns.get(i), key.get(i)))
                    .collect(joining(" AND ", "(", ")")))
        .reduce((some, more) -> some + " OR " + more)
        .orElse("FALSE");
  }

  private static String equal(Column column, String value) {
    String name = SqlSession.quote(column.name());
    String text = SqlLiterals.text(value);
    return switch (SqlType.of(column).family()) {
      case INTEGER, YEAR, BIT, DECIMAL -> name + " = " + new BigDecimal(value).toPlainString();
      case FLOAT -> name + " * 1e0 = " + SqlLiterals.float64(Float.parseFloat(value));
      case DOUBLE -> name + " * 1e0 = " + SqlLiterals.float64(Double.parseDouble(value));
      case BYTES, OPAQUE -> name + " = " + SqlLiterals.bytes(Base64.getDecoder().decode(value));
      // The first test finds the row by its index. The second rejects other values that the
      // collation treats as equal.
      case TEXT, ENUM, SET ->
          "%1$s = %2$s AND CAST(CONVERT(%1$s USING utf8mb4) AS BINARY) = %3$s"
              .formatted(name, text, SqlLiterals.bytes(value.getBytes(UTF_8)));
      case DATE, DATETIME, TIMESTAMP, TIME, JSON, PRINTED -> name + " = " + text;
    };
  }
}
