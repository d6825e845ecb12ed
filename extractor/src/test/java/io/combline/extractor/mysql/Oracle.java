package io.combline.extractor.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.combline.core.model.TableName;
import io.combline.extractor.testing.TextRows;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/** What a table holds, asked of the server without any of the product's code. */
final class Oracle {
  private Oracle() {}

  /** Returns the name and the data type of each column. */
  static List<List<String>> columns(Sql sql, TableName table) {
    return sql.query(
        "SELECT COLUMN_NAME, DATA_TYPE FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = '%s' AND TABLE_NAME = '%s' ORDER BY ORDINAL_POSITION"
            .formatted(table.schema(), table.table().replace("'", "''")));
  }

  /** Returns the rows in the spelling of {@link TextRows}. */
  static List<List<String>> rows(Sql sql, TableName table) {
    List<List<String>> columns = columns(sql, table);
    String select =
        columns.stream().map(c -> expression(quote(c.get(0)), c.get(1))).collect(joining(", "));
    sql.run("SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES'");
    List<List<String>> rows =
        sql.query(
            "SELECT " + select + " FROM " + quote(table.schema()) + "." + quote(table.table()));
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        row.set(i, row.get(i) == null ? null : spell(row.get(i), columns.get(i).get(1)));
      }
    }
    return rows;
  }

  private static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  private static boolean isBinary(String type) {
    return type.matches(".*(binary|blob|geom.*|point|linestring|polygon|vector)");
  }

  private static String expression(String column, String type) {
    if (isBinary(type)) {
      return "HEX(" + column + ")";
    }
    return switch (type) {
      case "float", "double" -> "CAST(" + column + " AS DOUBLE)";
      case "bit" -> "CAST(" + column + " AS UNSIGNED)";
      // CONVERT TO may leave labels that a cast would cut short.
      case "enum", "set" -> column;
      default -> "HEX(CAST(" + column + " AS CHAR CHARACTER SET utf8mb4))";
    };
  }

  private static String spell(String value, String type) {
    if (isBinary(type)) {
      return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(value));
    }
    return switch (type) {
      case "float" -> Float.toString((float) Double.parseDouble(value));
      case "double" -> Double.toString(Double.parseDouble(value));
      case "bit", "enum", "set" -> value;
      default -> spellText(new String(HexFormat.of().parseHex(value), UTF_8), type);
    };
  }

  private static String spellText(String text, String type) {
    if (type.matches(".*int|year|decimal")) {
      return new BigDecimal(text).toPlainString();
    }
    if (!type.matches("date|datetime|timestamp")) {
      return text;
    }
    try {
      if (LocalDate.parse(text.substring(0, 10)).getYear() == 0) {
        return TextRows.RAW + text;
      }
    } catch (DateTimeException notInTheCalendar) {
      return TextRows.RAW + text;
    }
    return type.equals("date")
        ? text
        : (text + (text.contains(".") ? "000000" : ".000000")).substring(0, 26);
  }
}
