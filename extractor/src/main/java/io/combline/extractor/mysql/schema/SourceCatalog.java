package io.combline.extractor.mysql.schema;

import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TablePattern;
import io.combline.core.model.TableSchema;
import io.combline.core.model.UniqueKey;
import io.combline.core.spi.Source;
import io.combline.extractor.mysql.server.SqlSession;
import io.combline.extractor.mysql.server.SqlSession.Row;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads tables' definitions as they are now. */
public final class SourceCatalog {
  private static final String IS_TABLE = "TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED')";
  private static final String OF_TABLE = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
  private static final String NAME = "`(?:[^`]|``)++`";
  private static final Pattern COLUMN = Pattern.compile("\n  (%s) ".formatted(NAME));
  private static final Pattern FOREIGN_KEY =
      Pattern.compile(
          "\n  CONSTRAINT (%1$s) FOREIGN KEY \\((%2$s)\\) REFERENCES (%1$s(?:\\.%1$s)?) ?\\((%2$s)\\)(.*)"
              .formatted(NAME, NAME + "(?:, ?" + NAME + ")*"));
  private static final Set<Integer> NO_SUCH_TABLE = Set.of(1049, 1146);

  private final SqlSession session;
  private final TableSelection selection;

  public SourceCatalog(SqlSession session, TableSelection selection) {
    this.session = session;
    this.selection = selection;
  }

  /**
   * Returns the selected tables in order of name, without the working tables of online schema
   * changes.
   */
  public List<Source.Estimate> tables() throws SQLException {
    Map<TableName, Source.Estimate> found = new TreeMap<>();
    for (Row row : listing(", TABLE_ROWS, DATA_LENGTH", schema -> true)) {
      TableName name = selection.name(row.text(0), row.text(1));
      found.put(name, new Source.Estimate(name, row.number(2), row.number(3)));
    }
    return found.values().stream()
        .filter(table -> !selection.isWorkingTable(table.table(), found::containsKey))
        .toList();
  }

  /** Returns the names of the selected tables. */
  public List<TableName> names() throws SQLException {
    return names(schema -> true);
  }

  /** Returns the names of the selected tables in some schemas. */
  public List<TableName> names(Predicate<String> wanted) throws SQLException {
    return listing("", wanted).stream()
        .map(row -> selection.name(row.text(0), row.text(1)))
        .toList();
  }

  /** Returns the names of the selected tables that have partitions. */
  public List<TableName> partitioned() throws SQLException {
    return listing(", CREATE_OPTIONS", schema -> true).stream()
        .filter(row -> row.text(2).contains("partitioned"))
        .map(row -> selection.name(row.text(0), row.text(1)))
        .toList();
  }

  /** Lists one schema at a time, since the server opens each table that it reports on. */
  private List<Row> listing(String moreColumns, Predicate<String> wanted) throws SQLException {
    List<TablePattern> patterns = selection.filter().include();
    List<Row> rows = new ArrayList<>();
    for (Row database : session.query("SHOW DATABASES")) {
      String schema = selection.name(database.text(0), "").schema();
      if (wanted.test(schema)
          && (patterns.isEmpty() || patterns.stream().anyMatch(p -> p.matchesSchema(schema)))) {
        String sql =
            "SELECT TABLE_SCHEMA, TABLE_NAME%s FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME <> ? AND %s"
                .formatted(moreColumns, IS_TABLE);
        session.query(sql, new TableName(database.text(0), "")).stream()
            .filter(row -> selection.name(row.text(0), "").schema().equals(schema))
            .filter(row -> selection.selects(selection.name(row.text(0), row.text(1))))
            .forEach(rows::add);
      }
    }
    return rows;
  }

  /** Returns a table's engine in lower case, or "" if the table does not exist. */
  public String engine(TableName name) throws SQLException {
    List<Row> tables = about(name, "ENGINE", "TABLES", "");
    return tables.isEmpty() ? "" : tables.get(0).text(0).toLowerCase(Locale.ROOT);
  }

  /**
   * Returns the name of the column in which a system-versioned table has the end of each version,
   * or "" for another table. The result is empty if the table does not exist.
   */
  public Optional<String> rowEnd(TableName name) throws SQLException {
    List<Row> declared =
        about(name, "COLUMN_NAME", "COLUMNS", "AND GENERATION_EXPRESSION = 'ROW END'");
    String column = declared.isEmpty() ? "row_end" : declared.get(0).text(0);
    return about(name, "TABLE_TYPE", "TABLES", "AND " + IS_TABLE).stream()
        .map(table -> table.text(0).equals("BASE TABLE") ? "" : column)
        .findFirst();
  }

  public long averageRowBytes(TableName name) throws SQLException {
    return about(name, "AVG_ROW_LENGTH", "TABLES", "").stream()
        .mapToLong(row -> row.number(0))
        .sum();
  }

  public Optional<TableSchema> describe(TableName name) throws SQLException {
    Optional<String> definition =
        about(name, "ENGINE", "TABLES", "AND " + IS_TABLE).isEmpty()
            ? Optional.empty()
            : definition(name);
    TableSchema table = describe(name, definition).orElse(null);
    if (table == null) {
      return Optional.empty();
    }
    List<UniqueKey> uniqueKeys = uniqueKeys(name, table.columns(), TableTraits.of(table));
    List<Integer> key =
        logsAKey(name, uniqueKeys) ? KeyChooser.choose(table.columns(), uniqueKeys) : List.of();
    return Optional.of(
        new TableSchema(
            name,
            table.comment(),
            table.columns(),
            key,
            uniqueKeys,
            table.foreignKeys(),
            table.lastColumnId(),
            false,
            table.attributes()));
  }

  /**
   * Describes a table without its unique keys. It waits for DDL that is being committed, but not
   * for LOCK TABLES or a queued ALTER.
   */
  public Optional<TableSchema> describeForCascades(TableName name) throws SQLException {
    return describe(name, createStatement(name));
  }

  private Optional<TableSchema> describe(TableName name, Optional<String> definition)
      throws SQLException {
    List<Row> tables =
        about(
            name,
            "ENGINE, TABLE_COLLATION, TABLE_COMMENT, TABLE_TYPE",
            "TABLES",
            "AND " + IS_TABLE);
    if (tables.isEmpty() || definition.isEmpty()) {
      return Optional.empty();
    }
    Row table = tables.get(0);
    TableTraits traits =
        new TableTraits(
            table.text(0).toLowerCase(Locale.ROOT),
            CharacterSets.of(table.text(1)),
            CharacterSets.collation(table.text(1)),
            !table.text(3).equals("BASE TABLE"),
            false);
    List<Column> columns = columns(name);
    List<String> names = columns.stream().map(Column::name).toList();
    List<ForeignKey> listed = foreignKeys(name, definition.get(), names);
    List<ForeignKey> marked = new IgnoredKeys(this, session.isMariaDb()).marked(listed, columns);
    if (!marked.equals(listed)) {
      // A key also seems to be ignored if its parent's column has been renamed since it was read.
      Optional<String> newer = createStatement(name);
      if (newer.isPresent() && !foreignKeys(name, newer.get(), names).equals(listed)) {
        return describe(name, newer);
      }
    }
    return Optional.of(
        new TableSchema(
            name,
            table.text(2),
            columns,
            List.of(),
            List.of(),
            marked,
            columns.size(),
            false,
            StoredPartitioning.ofDefinition(definition.get()).addedTo(traits.attributes())));
  }

  /**
   * Returns whether the log identifies rows by a key. Without a primary key, MariaDB uses only the
   * first unique key, and an ALTER may leave an unusable one first.
   */
  private boolean logsAKey(TableName name, List<UniqueKey> uniqueKeys) throws SQLException {
    return uniqueKeys.isEmpty()
        || uniqueKeys.stream().anyMatch(UniqueKey::primary)
        || !about(name, "COLUMN_NAME", "COLUMNS", "AND COLUMN_KEY = 'PRI'").isEmpty();
  }

  /** Returns the table's CREATE statement. It fails unless the user may read every column. */
  public Optional<String> definition(TableName name) throws SQLException {
    // The catalog silently leaves out the columns that a user has no grant for, so this query tests
    // the grants. It is only explained, since the driver fails on a result with a type that it does
    // not know.
    return ifItExists("EXPLAIN SELECT * FROM " + SqlSession.quote(name) + " LIMIT 0").isEmpty()
        ? Optional.empty()
        : createStatement(name);
  }

  private Optional<String> createStatement(TableName name) throws SQLException {
    return ifItExists("SHOW CREATE TABLE " + SqlSession.quote(name))
        .map(rows -> rows.get(0).text(1));
  }

  private Optional<List<Row>> ifItExists(String query) throws SQLException {
    try {
      return Optional.of(session.query(query));
    } catch (SQLException e) {
      if (NO_SUCH_TABLE.contains(e.getErrorCode())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /**
   * Parses the foreign keys out of a CREATE statement, since MariaDB hides its catalog of them from
   * a user who may only SELECT.
   */
  public List<ForeignKey> foreignKeys(TableName table, String definition) {
    return foreignKeys(table, definition, columnNames(definition));
  }

  /** Returns the names of the columns in a CREATE statement, in order. */
  public static List<String> columnNames(String definition) {
    return COLUMN
        .matcher(definition)
        .results()
        .map(column -> unquoted(column.group(1)).get(0))
        .toList();
  }

  /**
   * Returns the ids that some columns have when their table is described: their positions, from
   * one.
   */
  public static List<Integer> idsOf(List<String> names, List<String> columns) {
    return names.stream()
        .flatMap(
            name ->
                IntStream.rangeClosed(1, columns.size())
                    .filter(id -> columns.get(id - 1).equalsIgnoreCase(name))
                    .boxed())
        .toList();
  }

  private List<ForeignKey> foreignKeys(TableName table, String definition, List<String> columns) {
    return FOREIGN_KEY
        .matcher(definition)
        .results()
        .map(
            key -> {
              List<String> parent = unquoted(key.group(3));
              return new ForeignKey(
                  unquoted(key.group(1)).get(0),
                  idsOf(unquoted(key.group(2)), columns),
                  selection.name(
                      parent.size() == 1 ? table.schema() : parent.get(0),
                      parent.get(parent.size() - 1)),
                  unquoted(key.group(4)),
                  ForeignKeys.action(key.group(5), "DELETE"),
                  ForeignKeys.action(key.group(5), "UPDATE"));
            })
        .toList();
  }

  private static List<String> unquoted(String names) {
    return Pattern.compile(NAME)
        .matcher(names)
        .results()
        .map(name -> name.group().substring(1, name.group().length() - 1).replace("``", "`"))
        .toList();
  }

  public List<Column> columns(TableName name) throws SQLException {
    List<Column> columns = new ArrayList<>();
    Map<Integer, GeneratedColumns.Expression> expressions = new HashMap<>();
    String fields =
        "COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, COLUMN_COMMENT, CHARACTER_SET_NAME, EXTRA, COLUMN_DEFAULT, COLLATION_NAME, GENERATION_EXPRESSION";
    for (Row row : about(name, fields, "COLUMNS", "ORDER BY ORDINAL_POSITION")) {
      SqlType type = SqlType.parse(row.text(1));
      boolean nullable = row.text(2).equals("YES");
      String extra = row.text(5).toLowerCase(Locale.ROOT);
      boolean autoIncrement = extra.contains("auto_increment");
      ColumnTraits traits =
          new ColumnTraits(
              type.hasCharset() ? CharacterSets.of(row.text(4)) : "",
              type.hasCharset() ? CharacterSets.collation(row.text(7)) : "",
              autoIncrement || extra.contains("generated")
                  ? Optional.empty()
                  : defaultValue(type, nullable, row.values().get(6)),
              extra.matches(".*(virtual|stored) generated.*"),
              Optional.empty(),
              Optional.empty(),
              autoIncrement);
      if (traits.generated() && !row.text(8).isEmpty()) {
        expressions.put(
            columns.size() + 1,
            GeneratedColumns.Expression.ofCatalog(
                row.text(8), extra.contains("virtual generated"), session.isMariaDb()));
      }
      columns.add(
          new Column(
              columns.size() + 1,
              row.text(0),
              row.text(1).replaceFirst(" /\\*M?!\\d+ COMPRESSED\\*/$", ""),
              type.columnType(),
              nullable,
              row.text(3),
              null,
              traits.attributes()));
    }
    return GeneratedColumns.traced(columns, expressions, List.of());
  }

  private Optional<Constant> defaultValue(
      SqlType type, boolean nullable, @Nullable String printed) {
    if (printed == null || (session.isMariaDb() && printed.equals("NULL"))) {
      return nullable
          ? Optional.of(Constant.NULL)
          : Constants.implicit(type).filter(SourceCatalog::isIntact);
    }
    if (type.family() == SqlType.Family.BIT && printed.matches("b'[01]+'")) {
      return Constants.ofNumber(type, new BigInteger(printed.replaceAll("\\D", ""), 2).toString());
    }
    // The catalog rounds a FLOAT and garbles bytes.
    if ((type.family() == SqlType.Family.FLOAT && !printed.matches("[0.]+"))
        || type.family() == SqlType.Family.BYTES) {
      return Optional.empty();
    }
    if (session.isMariaDb() && !printed.matches("'(?:[^'\\\\]|''|(?s:\\\\.))*+'")) {
      return Constants.ofNumber(type, printed);
    }
    String text = session.isMariaDb() ? QuotedStrings.all(printed).get(0) : printed;
    // MySQL keeps a TIMESTAMP's default as text, in the zone of the session that declared it.
    Optional<ZoneOffset> zone =
        session.isMariaDb() ? Optional.of(ZoneOffset.UTC) : Optional.empty();
    return Constants.ofString(type, text, zone).filter(SourceCatalog::isIntact);
  }

  /** The catalog prints a question mark for each character above U+FFFF. */
  private static boolean isIntact(Constant constant) {
    return !String.valueOf(constant.text()).contains("?");
  }

  /**
   * Returns the unique keys, except those on prefixes, expressions and hashes, which cannot be used
   * to look up a row.
   */
  private List<UniqueKey> uniqueKeys(TableName name, List<Column> columns, TableTraits traits)
      throws SQLException {
    Map<String, Integer> ids = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    columns.forEach(column -> ids.put(column.name(), column.id()));
    Map<String, List<Integer>> parts = new LinkedHashMap<>();
    Set<String> indirect = new HashSet<>();
    // SHOW lists keys in the order in which the server picks one to stand in for a primary key.
    for (Row row : session.query("SHOW INDEX FROM " + SqlSession.quote(name))) {
      if (row.number(1) == 0) {
        String key = row.text(2);
        Integer id = ids.get(row.text(4));
        boolean hashed = row.text(10).equals("HASH") && !traits.engine().equals("memory");
        if (id != null) {
          parts.computeIfAbsent(key, unused -> new ArrayList<>()).add(id);
        }
        if (!key.equals("PRIMARY") && (id == null || hashed || row.number(7) > 0)) {
          indirect.add(key);
        }
      }
    }
    parts.keySet().removeAll(indirect);
    return parts.entrySet().stream()
        .map(key -> new UniqueKey(key.getKey(), key.getKey().equals("PRIMARY"), key.getValue()))
        .toList();
  }

  /**
   * Returns the rows of an information_schema view for one table. The catalog may compare names
   * more loosely than the server does, so they are compared again here.
   */
  List<Row> about(TableName name, String fields, String view, String rest) throws SQLException {
    String sql =
        "SELECT %s, TABLE_SCHEMA, TABLE_NAME FROM information_schema.%s%s %s"
            .formatted(fields, view, OF_TABLE, rest);
    TableName wanted = selection.name(name.schema(), name.table());
    return session.query(sql, name).stream()
        .filter(
            row -> {
              int last = row.names().size() - 1;
              return selection.name(row.text(last - 1), row.text(last)).equals(wanted);
            })
        .toList();
  }
}
