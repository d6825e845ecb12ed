package io.combline.hive.views;

import io.combline.core.model.Column;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.sql.FieldMapping;
import io.combline.hive.sql.MergeOnReadQuery;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableDeclaration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The definition of one table's live view.
 *
 * @param current whether the table follows the log, as opposed to being stale
 * @param fingerprint differs whenever the view's statement does, apart from the commit in its guard
 */
public record LiveView(
    ViewName name,
    long tableId,
    TableFileSet fileSet,
    boolean current,
    TableDeclaration declaration,
    MergeOnReadQuery query,
    String fingerprint) {
  public static LiveView of(
      Namespace namespace,
      String identity,
      Table table,
      PublishedName publishedName,
      TableFileSet fileSet) {
    ViewName name = new ViewName(publishedName.database(), publishedName.table());
    TableSchema schema = fileSet.schema();
    MergeOnReadQuery query = MergeOnReadQueries.live(namespace, table.id(), fileSet);
    List<TableDeclaration.DeclaredColumn> columns =
        new ArrayList<>(columns(publishedName, schema, query));
    PeriodColumn.of(fileSet).ifPresent(period -> columns.add(period.declaration(publishedName)));
    TableDeclaration declaration = new TableDeclaration(name.toString(), schema.comment(), columns);
    String fingerprint =
        ViewFingerprint.of(identity, fileSet.validFrom(), declaration, query, fileSet.damage());
    return new LiveView(
        name, table.id(), fileSet, table.current(), declaration, query, fingerprint);
  }

  /** Declares a query's fields, other than the period, under the names that readers know. */
  public static List<TableDeclaration.DeclaredColumn> columns(
      PublishedName publishedName, TableSchema schema, MergeOnReadQuery query) {
    Map<String, String> names =
        NameRule.withColumns(publishedName, schema.columns().stream().map(Column::name).toList())
            .columns();
    return query.fields().stream()
        .filter(field -> !field.equals(StoredField.PERIOD))
        .map(field -> entry(field, schema.column(field.columnId()), names))
        .toList();
  }

  private static TableDeclaration.DeclaredColumn entry(
      StoredField field, Column column, Map<String, String> names) {
    String name = String.valueOf(names.get(column.name()));
    return TableDeclaration.DeclaredColumn.of(
        field.named(field.raw() ? name + NameRule.RAW_SUFFIX : name), column);
  }

  /** Returns the lowest cut at which its files give the right rows. */
  public long validFrom() {
    return fileSet.validFrom();
  }

  /** Returns the variables for its template, other than the marks and the guard. */
  public Map<String, ?> variables() {
    String damage = fileSet.damage();
    return damage == null
        ? Map.of("declaration", declaration, "query", query, "validFrom", validFrom())
        : Map.of("declaration", declaration, "cause", damage);
  }

  /** Whether its files are damaged. It then fails every query, and so is wrong at no cut. */
  public boolean failing() {
    return fileSet.damage() != null;
  }

  public List<TablePartitions> storedTables() {
    return failing() ? List.of() : TablePartitions.of(tableId, fileSet);
  }

  /**
   * Whether a later definition is of the same rows, and this one can read every staged line that
   * the later one reads.
   */
  public boolean reads(LiveView later) {
    return tableId == later.tableId
        && fileSet.origin() == later.fileSet.origin()
        && versionNumbers().containsAll(later.versionNumbers())
        && fileSet.rawColumns().containsAll(later.fileSet.rawColumns())
        && query.lines().covers(later.query.lines());
  }

  private List<Integer> versionNumbers() {
    return fileSet.versions().stream().map(SchemaVersion::number).toList();
  }

  /**
   * Maps this view's fields to the columns of an earlier view, for a transition view. Columns of
   * another table match by name.
   */
  public List<FieldMapping> mappingsFrom(LiveView earlier) {
    List<String> earlierNames = earlier.columnNames();
    List<String> names = columnNames();
    List<FieldMapping> mappings =
        query.fields().stream()
            .filter(field -> !field.equals(StoredField.PERIOD))
            .map(
                field -> {
                  int index = earlierNames.indexOf(names.get(query.fields().indexOf(field)));
                  if (tableId == earlier.tableId && fileSet.origin() == earlier.fileSet.origin()) {
                    // These are the same rows, so fields match by column id, even if a column was
                    // renamed.
                    index =
                        earlier.query.fields().stream()
                            .map(StoredField::name)
                            .toList()
                            .indexOf(field.name());
                  }
                  return index < 0
                      ? FieldMapping.filled(field, fileSet.schema().column(field.columnId()))
                      : new FieldMapping(field, earlier.query.fields().get(index), null, 0);
                })
            .toList();
    return PeriodColumn.of(fileSet).map(period -> period.appendTo(mappings)).orElse(mappings);
  }

  private List<String> columnNames() {
    return declaration.columns().stream().map(column -> column.field().name()).toList();
  }
}
