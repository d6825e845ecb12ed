package io.combline.extractor.mysql.schema;

import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TablePattern;
import io.combline.extractor.mysql.server.SourceServer;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Decides which tables are selected, and which are only the working tables of an online schema
 * change.
 */
public final class TableSelection {
  private static final Set<String> SYSTEM_SCHEMAS =
      Set.of("mysql", "sys", "information_schema", "performance_schema");

  /**
   * The names that gh-ost and pt-online-schema-change give their working tables. The latter adds
   * underscores until a name is free.
   */
  private static final Pattern WORKING_TABLE =
      Pattern.compile("(_+)(.+?)(?:_(gho|new)|_ghc|_old|(?:_\\d{14})?_del)", Pattern.DOTALL);

  private final SourceServer server;
  private final TableFilter filter;
  private final TableFilter foldedFilter;

  public TableSelection(SourceServer server, TableFilter given) {
    this.server = server;
    String database = server.url().database();
    boolean byUrl = given.include().isEmpty() && !database.isEmpty();
    filter =
        byUrl ? new TableFilter(List.of(TablePattern.allOf(database)), given.exclude()) : given;
    foldedFilter =
        new TableFilter(
            byUrl ? List.of(TablePattern.allOf(fold(database))) : fold(given.include()),
            fold(given.exclude()));
  }

  private static List<TablePattern> fold(List<TablePattern> patterns) {
    return patterns.stream().map(pattern -> TablePattern.parse(fold(pattern.toString()))).toList();
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  public TableFilter filter() {
    return server.foldsNames() ? foldedFilter : filter;
  }

  /**
   * Returns the canonical spelling of a name, which is in lower case if the server ignores case.
   */
  public TableName name(String schema, String table) {
    return server.foldsNames()
        ? new TableName(fold(schema), fold(table))
        : new TableName(schema, table);
  }

  public static boolean isSystemSchema(String schema) {
    return SYSTEM_SCHEMAS.contains(schema);
  }

  /** A system schema is selected only by a pattern that spells it out. */
  public boolean selects(TableName table) {
    return filter().selects(name(table.schema(), table.table()))
        && (!isSystemSchema(table.schema()) || namedSchemas().contains(table.schema()));
  }

  public boolean excludes(TableName table) {
    return filter().excludes(name(table.schema(), table.table()));
  }

  /** Returns the schemas that the filter names without a wildcard. */
  public List<String> namedSchemas() {
    return filter().include().stream()
        .map(pattern -> pattern.toString().split("\\.", 2)[0])
        .filter(schema -> !schema.contains("*"))
        .distinct()
        .toList();
  }

  /**
   * Returns whether an online schema change uses this table.
   *
   * @param exists says whether a selected table of that name exists
   */
  public boolean isWorkingTable(TableName table, Predicate<TableName> exists) {
    Matcher parts = WORKING_TABLE.matcher(table.table());
    if (!parts.matches()
        || filter().include().stream().anyMatch(p -> p.toString().equals(table.toString()))) {
      return false;
    }
    return IntStream.range(0, parts.group(1).length())
        .mapToObj(kept -> new TableName(table.schema(), "_".repeat(kept) + parts.group(2)))
        .anyMatch(exists);
  }

  /** Returns whether a working table is the one that will take the place of the real table. */
  public static boolean isSuccessor(TableName table) {
    Matcher parts = WORKING_TABLE.matcher(table.table());
    return parts.matches() && parts.group(3) != null;
  }
}
