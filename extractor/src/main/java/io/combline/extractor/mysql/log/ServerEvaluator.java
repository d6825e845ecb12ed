package io.combline.extractor.mysql.log;

import static java.util.stream.Collectors.joining;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.Column;
import io.combline.core.model.TypedValues;
import io.combline.extractor.common.Columns;
import io.combline.extractor.mysql.copy.RowReader;
import io.combline.extractor.mysql.follow.Evaluator;
import io.combline.extractor.mysql.follow.VirtualColumn;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.GeneratedColumns;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlFailures;
import io.combline.extractor.mysql.server.SqlLiterals;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Has the server compute a virtual column from literals, in a query that reads no table. The server
 * stores the literals in fields of the inputs' types, and the result in one of the column's type.
 * The session has the settings of a copy, so the result is the one that a copy would read.
 */
record ServerEvaluator(SourceServer server) implements Evaluator {
  private static final int USUAL_QUERY_CHARACTERS = 1 << 18;
  private static final int MOST_BYTES_PER_CHARACTER = 3;

  /**
   * Only JSON_TABLE can declare a type in a query. A recursive query keeps the types of its first
   * row, and stores the later rows in them as a table would.
   */
  private static final String MYSQL =
      """
      WITH RECURSIVE results (n, v) AS (
        SELECT * FROM JSON_TABLE('[0]', '$[*]' COLUMNS (n INT PATH '$', v %s PATH '$.none')) AS types
        UNION ALL SELECT inputs.n, (%s) FROM results,
          JSON_TABLE(JSON_ARRAY(%s), '$[*]' COLUMNS (n FOR ORDINALITY%s)) AS inputs WHERE results.n = 0)
      %s FROM results WHERE n > 0 ORDER BY n""";

  @Override
  public Optional<List<@Nullable Object>> evaluate(
      VirtualColumn column, List<List<@Nullable Object>> rows) {
    List<List<String>> literals =
        rows.stream().map(row -> row.stream().map(ServerEvaluator::literal).toList()).toList();
    return server.poll(
        "compute the column " + column.column().name(),
        session -> {
          try {
            return inCollation(session, column, literals);
          } catch (SQLException e) {
            if (!SqlFailures.isOfTable(e)) {
              throw e;
            }
            return Optional.empty();
          }
        });
  }

  private static Optional<List<@Nullable Object>> inCollation(
      SqlSession session, VirtualColumn column, List<List<String>> rows) throws SQLException {
    if (GeneratedColumns.isPlain(column.formula())) {
      return results(session, column, rows);
    }
    session.execute(
        "SET @before = @@collation_connection, collation_connection = "
            + SqlSession.quote(column.collation()));
    try {
      return results(session, column, rows);
    } finally {
      session.execute("SET collation_connection = @before");
    }
  }

  private static Optional<List<@Nullable Object>> results(
      SqlSession session, VirtualColumn column, List<List<String>> rows) throws SQLException {
    RowReader reader = RowReader.of(Columns.named(column.column(), "v"));
    String sql =
        session.isMariaDb()
            ? forMariaDb(column, rows, reader.select())
            : forMySql(column, rows, reader.select());
    long room = Long.parseLong(session.variable("max_allowed_packet")) / MOST_BYTES_PER_CHARACTER;
    if (rows.size() > 1 && sql.length() > Math.min(room, USUAL_QUERY_CHARACTERS)) {
      int half = rows.size() / 2;
      Optional<List<@Nullable Object>> first = results(session, column, rows.subList(0, half));
      Optional<List<@Nullable Object>> second =
          results(session, column, rows.subList(half, rows.size()));
      second.ifPresent(more -> first.ifPresent(values -> values.addAll(more)));
      return second.flatMap(unused -> first);
    }
    List<@Nullable Object> values = new ArrayList<>();
    if (sql.length() < room) {
      reader.readValues(session, sql, row -> values.add(row.values()[0]));
    }
    boolean stored = values.stream().allMatch(value -> fits(column.column(), value, session));
    return Optional.of(values).filter(unused -> stored && values.size() == rows.size());
  }

  /**
   * MariaDB runs a block with variables for any user, and gives each row a result of its own. Some
   * functions treat a variable unlike a column, so the inputs pass through a derived table. That
   * would turn labels into plain text, so those stay variables.
   */
  private static String forMariaDb(VirtualColumn column, List<List<String>> rows, String select) {
    StringBuilder sql = new StringBuilder("BEGIN NOT ATOMIC DECLARE v " + type(column.column()));
    StringBuilder fields = new StringBuilder("SELECT 0");
    List<String> variables = new ArrayList<>();
    for (Column input : column.inputs()) {
      boolean labelled = !SqlType.of(input).labels().isEmpty();
      String variable = labelled ? name(input) : "input" + input.id();
      variables.add(variable);
      sql.append("; DECLARE " + variable + " " + type(input));
      fields.append(labelled ? "" : ", " + variable + " AS " + name(input));
    }
    for (List<String> row : rows) {
      sql.append("; SET ");
      for (int i = 0; i < row.size(); i++) {
        sql.append(variables.get(i) + " = " + row.get(i) + ", ");
      }
      sql.append(
          "v = (SELECT (%s) FROM (%s) AS inputs); %s".formatted(column.formula(), fields, select));
    }
    return sql + "; END";
  }

  private static String forMySql(VirtualColumn column, List<List<String>> rows, String select) {
    List<Column> inputs = column.inputs();
    return MYSQL.formatted(
        type(column.column()),
        column.formula(),
        rows.stream()
            .map(row -> "JSON_ARRAY(" + elements(inputs, row) + ")")
            .collect(joining(", ")),
        IntStream.range(0, inputs.size())
            .mapToObj(
                i ->
                    ", %s %s PATH '$[%s]' ERROR ON ERROR"
                        .formatted(name(inputs.get(i)), inputType(inputs.get(i)), i))
            .collect(joining()),
        select);
  }

  private static String elements(List<Column> inputs, List<String> row) {
    return IntStream.range(0, row.size())
        .mapToObj(
            i ->
                inputs.get(i).sourceType().equals("json")
                    ? "CAST(" + row.get(i) + " AS JSON)"
                    : row.get(i))
        .collect(joining(", "));
  }

  /** JSON_TABLE cannot fill a geometry, whose functions take its bytes as well. */
  private static String inputType(Column input) {
    return SqlType.of(input).family() == SqlType.Family.OPAQUE ? "longblob" : type(input);
  }

  private static String name(Column input) {
    return GeneratedColumns.nameOf(input.id());
  }

  private static String type(Column column) {
    String collation = ColumnTraits.of(column).collation();
    return SqlType.of(column)
        + (collation.isEmpty()
            ? ""
            : " CHARACTER SET %s COLLATE %s"
                .formatted(
                    SqlSession.quote(CharacterSets.of(collation)), SqlSession.quote(collation)));
  }

  private static String literal(@Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    if (value instanceof Float || value instanceof Double) {
      return SqlLiterals.float64(((Number) value).doubleValue());
    }
    if (value instanceof BinaryValue bytes) {
      return "_binary " + SqlLiterals.bytes(bytes.array());
    }
    String text = TypedValues.text(value);
    return value instanceof Number ? text : SqlLiterals.text(text);
  }

  /**
   * Whether the column would keep a result as it is. No query's field refuses NULL. MySQL's also
   * has no labels, no limit to a large object's size, and a sign unless it is an integer.
   */
  private static boolean fits(Column column, @Nullable Object value, SqlSession session) {
    if (value == null || session.isMariaDb()) {
      return value != null || column.nullable();
    }
    SqlType type = SqlType.of(column);
    String text = TypedValues.text(value);
    if (!type.labels().isEmpty()) {
      // A number would choose a label by its position.
      List<String> chosen = List.of(text.split(",", type.family() == SqlType.Family.SET ? -1 : 1));
      return !text.matches("[-\\d.]+")
          && (type.labels().stream().filter(chosen::contains).toList().equals(chosen)
              || text.isEmpty());
    }
    if (type.isLargeObject()) {
      long width = CharacterSets.width(ColumnTraits.of(column).charset());
      return text.length() * width <= type.largeObjectBytes();
    }
    return !(type.unsigned() && text.startsWith("-"));
  }
}
