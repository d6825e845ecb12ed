package io.combline.cli;

import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** What {@link Schema} does in another way on PostgreSQL. */
final class PostgresTables {
  static final String USUAL_STYLES =
      "SET timezone = 'UTC'; SET intervalstyle = postgres; SET bytea_output = hex; SET extra_float_digits = 1";

  static final String NAMES =
      "SELECT relname FROM pg_class WHERE relnamespace = current_schema::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition";

  private PostgresTables() {}

  /** The type of a domain is its base type. */
  static List<List<String>> columns(Schema schema, String table) {
    try (Connection connection = schema.connect()) {
      ResultSetMetaData result =
          connection
              .createStatement()
              .executeQuery("SELECT * FROM " + quote(table) + " LIMIT 0")
              .getMetaData();
      List<List<String>> columns = new ArrayList<>();
      for (int i = 1; i <= result.getColumnCount(); i++) {
        columns.add(List.of(result.getColumnName(i), result.getColumnTypeName(i)));
      }
      return columns;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Inherited rows are in the copy of their own table, and a partition's in that of its parent. */
  static List<List<String>> rows(Schema schema, String table) {
    String kind =
        schema
            .query(
                "SELECT relkind FROM pg_class WHERE oid = '%s'::regclass"
                    .formatted(quote(table).replace("'", "''")))
            .get(0)
            .get(0);
    String from = kind.equals("p") ? " FROM " : " FROM ONLY ";
    return schema.query(
        columns(schema, table).stream()
            .map(column -> spelling(column.get(1)).formatted(quote(column.get(0))))
            .collect(Collectors.joining(", ", "SELECT ", from + quote(table))));
  }

  private static String spelling(String type) {
    return switch (type) {
      case "bool" -> "%s::text";
      case "float4" -> "%s::float8";
      case "bytea" -> "upper(encode(%s, 'hex'))";
      case "timestamptz" ->
          "CASE WHEN extract(year FROM %s) BETWEEN 1 AND 9999 THEN %1$s::timestamp::text ELSE %1$s::text END";
      default -> "CASE WHEN num_nulls(%s) = 0 THEN concat(%1$s) END";
    };
  }

  private static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }
}
