package io.combline.hive.ddlscan;

import io.combline.core.model.Column;
import io.combline.core.model.NameClaims;
import io.combline.core.model.NameRule;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.hive.sql.HiveQl;
import io.combline.hive.sql.MergeOnReadQuery;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableDeclaration;
import io.combline.hive.sql.TableScan;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Builds what Hive's macros need to declare and query a scanned table. The bundled templates know
 * it as {@code $hive}.
 */
public final class HiveObjects {
  private static final List<String> HEADER =
      List.of("tungsten_opcode", "tungsten_seqno", "tungsten_row_id");

  /** Hive skips a folder that starts with an underscore, and reads some signs as a pattern. */
  private static final Pattern UNSAFE_IN_FOLDER = Pattern.compile("^_|[^\\p{L}\\p{N}_-]");

  private final Map<TableName, String> stems = new HashMap<>();
  private final String schemaPrefix;
  private final boolean allRawColumns;

  /** Takes all the database's tables, so that no name depends on which of them are scanned. */
  HiveObjects(Collection<TableName> tables, String schemaPrefix, boolean allRawColumns) {
    this.schemaPrefix = schemaPrefix;
    this.allRawColumns = allRawColumns;
    Map<String, Set<String>> takenByDatabase = new HashMap<>();
    Comparator<TableName> exactFirst =
        Comparator.comparing(name -> !plain(visible(name.table())).equals(name.table()));
    for (TableName name :
        tables.stream().sorted(exactFirst.thenComparing(Comparator.naturalOrder())).toList()) {
      Set<String> taken =
          takenByDatabase.computeIfAbsent(plain(name.schema()), unused -> new HashSet<>());
      String stem = NameRule.tableName(visible(name.table()), taken);
      taken.add(stem);
      stems.put(name, stem);
    }
  }

  private static String plain(String name) {
    return NameRule.tableName(name, Set.of());
  }

  /**
   * Avoids a name that begins with "_". A base table's folder has the table's name, and Hive would
   * read such a folder as empty.
   */
  private static String visible(String name) {
    return plain(name).startsWith("_") ? "t" + name : name;
  }

  public List<String> header() {
    return HEADER;
  }

  public String database(ScanTable table) {
    return plain(schemaPrefix + table.getSchema());
  }

  /** Returns a table's name in Hive, unquoted and without its database. */
  public String name(ScanTable table, String prefix) {
    return plain(visible(prefix + stems.get(table.tableName())));
  }

  /** Returns the name that a source would publish a table under, if no other table wanted it. */
  public String publishedName(ScanTable table, String source) {
    return NameRule.assign(source, table.tableName(), List.of(), new NameClaims()).dotted();
  }

  public String location(ScanTable table, String root) {
    return String.join(
        "/", root.replaceFirst("/+$", ""), folder(table.getSchema()), folder(table.getName()));
  }

  private static String folder(String name) {
    return UNSAFE_IN_FOLDER
        .matcher(name)
        .replaceAll(sign -> "+%04x".formatted(sign.group().codePointAt(0)));
  }

  /** Declares a staging table, which has every field of a line. */
  public TableDeclaration lines(ScanTable table, String prefix) {
    return declaration(table, prefix, typedFields(table.source(), column -> true));
  }

  /** Declares a base table or a view. */
  public TableDeclaration rows(ScanTable table, String prefix) {
    return declaration(table, prefix, rowFields(table.source()));
  }

  /**
   * The key's columns always get their raw fields. Without one, a zero date in a key would be NULL
   * and match no row.
   */
  private List<StoredField> rowFields(TableSchema schema) {
    Predicate<Column> inKey = column -> schema.key().contains(column.id());
    return typedFields(schema, inKey.or(column -> allRawColumns));
  }

  /** People query these tables themselves, so dates and times have their own types. */
  private static List<StoredField> typedFields(TableSchema schema, Predicate<Column> withRaw) {
    return StoredField.all(schema, withRaw).stream().map(StoredField::typed).toList();
  }

  public List<String> keyNames(ScanTable table) {
    return table.source().keyColumns().stream()
        .map(StoredField::of)
        .map(naming(table))
        .map(StoredField::name)
        .toList();
  }

  /**
   * Builds the query for a table's rows. It allows for partial rows, since nothing says whether the
   * staged files have any.
   */
  public MergeOnReadQuery query(ScanTable table, String basePrefix, String stagingPrefix) {
    TableSchema schema = table.source();
    List<StoredField> fields = rowFields(schema);
    var values = TableScan.map(fields, schema, schema, naming(table));
    return new MergeOnReadQuery(
        fields,
        schema.key(),
        !schema.key().isEmpty(),
        HEADER,
        List.of(new TableScan(qualified(table, basePrefix), "", false, values)),
        List.of(new TableScan(qualified(table, stagingPrefix), "", true, values)));
  }

  private TableDeclaration declaration(ScanTable table, String prefix, List<StoredField> fields) {
    List<TableDeclaration.DeclaredColumn> columns =
        fields.stream()
            .map(naming(table))
            .map(
                field ->
                    TableDeclaration.DeclaredColumn.of(
                        field, table.source().column(field.columnId())))
            .toList();
    return new TableDeclaration(qualified(table, prefix), table.getComment(), columns);
  }

  private String qualified(ScanTable table, String prefix) {
    return HiveQl.qualified(database(table), name(table, prefix));
  }

  private static UnaryOperator<StoredField> naming(ScanTable table) {
    Map<String, String> names =
        NameRule.columnNames(
            table.getAllColumns().stream().map(ScanColumn::getName).toList(), Set.copyOf(HEADER));
    return field ->
        field
            .typed()
            .named(
                Objects.requireNonNull(names.get(table.column(field.columnId()).getName()))
                    + (field.raw() ? NameRule.RAW_SUFFIX : ""));
  }
}
