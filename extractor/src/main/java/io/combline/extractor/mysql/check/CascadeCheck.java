package io.combline.extractor.mysql.check;

import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.OrderCheck;
import io.combline.core.cascade.Overlaps;
import io.combline.core.model.Column;
import io.combline.core.model.Finding;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.follow.VirtualColumn;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.ForeignKeys;
import io.combline.extractor.mysql.schema.SourceCatalog;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Names the tables that a cascade would cost a new copy, since their copy cannot follow it. */
final class CascadeCheck {
  /** Matches the NO PAD collations of MySQL and MariaDB, except the binary ones. */
  private static final Pattern NO_PAD_WITH_SPELLINGS = Pattern.compile(".*_(0900|nopad)_(?!bin).*");

  private final SourceCatalog catalog;
  private final TablesCheck tables;
  private final Set<TableName> selected;
  private final Map<String, String> variables;

  CascadeCheck(
      SqlSession session, SourceCatalog catalog, TablesCheck tables, List<TableName> selected)
      throws SQLException {
    this.catalog = catalog;
    this.tables = tables;
    this.selected = Set.copyOf(selected);
    this.variables =
        session.pairs(
            "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('binlog_row_image', 'innodb_native_foreign_keys')");
  }

  List<Finding> run() throws SQLException {
    List<TableName> children =
        selected.stream().filter(table -> !tables.cascadingKeys(table).isEmpty()).toList();
    if (children.isEmpty()) {
      return List.of();
    }
    if ("OFF".equals(variables.get("innodb_native_foreign_keys"))) {
      return List.of(Finding.ok("The server logs the cascades of foreign keys"));
    }
    Map<TableName, String> obstacles = new TreeMap<>();

    for (TableName child : children) {
      for (ForeignKey key : tables.cascadingKeys(child)) {
        obstacle(child, key).ifPresent(obstacle -> obstacles.putIfAbsent(child, obstacle));
      }
    }
    contested().forEach(child -> obstacles.putIfAbsent(child, "if " + OrderCheck.UNKNOWN_ORDER));
    return List.of(
        obstacles.isEmpty()
            ? Finding.ok(
                "Foreign keys cascade to %,d %s. Combline follows that from its own copy"
                    .formatted(children.size(), children.size() == 1 ? "table" : "tables"))
            : Finding.cascadesCopyAgain(
                obstacles,
                "Select the parents, and keep binlog_row_image FULL. Otherwise, let the application change those rows itself."));
  }

  private Optional<String> obstacle(TableName child, ForeignKey key) throws SQLException {

    if (!selected.contains(key.parent())) {
      if (tables.cascadingKeys(key.parent()).stream().anyMatch(above -> leadsTo(above, key))) {
        return Optional.of(key.parent() + " in between is not selected");
      }
      if ("MINIMAL".equals(variables.get("binlog_row_image")) && !refersToRowKey(key)) {
        return Optional.of("the log has only the key of the unselected " + key.parent());
      }
    }
    if (tables.hasCharColumns(child) && paddingDecides(child, key)) {
      return Optional.of("a CHAR refers to a VARCHAR in a NO PAD collation");
    }
    boolean feedsGenerated =
        ForeignKeys.maySet(key)
            && tables.hasGeneratedColumns(child)
            && catalog.describe(child).stream()
                .flatMap(schema -> VirtualColumn.over(schema, key.columns()).stream())
                .anyMatch(column -> !column.isComputable());
    return Optional.of("the copy does not show what a virtual column over its foreign key becomes")
        .filter(unused -> feedsGenerated);
  }

  /** InnoDB pads a CHAR by its bytes, so two spellings of one key may then differ in its index. */
  private boolean paddingDecides(TableName child, ForeignKey key) throws SQLException {
    Optional<TableSchema> schema = catalog.describe(child);
    for (int i = 0; schema.isPresent() && i < key.columns().size(); i++) {
      Column own = schema.get().column(key.columns().get(i));
      if (SqlType.of(own).name().equals("char")
          && NO_PAD_WITH_SPELLINGS.matcher(ColumnTraits.of(own).collation()).matches()
          && isVarchar(key.parent(), key.parentColumns().get(i))) {
        return true;
      }
    }
    return false;
  }

  private boolean isVarchar(TableName table, String column) throws SQLException {
    return !tables.unreadable().contains(table)
        && catalog.describe(table).map(TableSchema::columns).orElse(List.of()).stream()
            .anyMatch(
                one ->
                    one.name().equalsIgnoreCase(column)
                        && SqlType.of(one).name().equals("varchar"));
  }

  /** Whether a cascade into the parent may go on through a key that refers to it. */
  private static boolean leadsTo(ForeignKey above, ForeignKey key) {
    return (above.onDelete() == ForeignKey.Action.CASCADE && key.changesOnDelete())
        || (ForeignKeys.maySet(above) && key.changesOnUpdate());
  }

  /** Leaves out the tables that only get new keys, since two such paths seldom disagree. */
  private Set<TableName> contested() {
    ForeignKeyGraph graph = tables.graph();
    Set<TableName> found = new HashSet<>();
    for (TableName parent : graph.parents()) {
      for (boolean deleted : List.of(true, false)) {
        graph.stepsFrom(parent, deleted, List.of()).stream()
            .filter(step -> step.effect() == ForeignKeyGraph.Effect.SET_NULL)
            .map(ForeignKeyGraph.Step::table)
            .filter(Overlaps.of(graph, parent, deleted).contested()::contains)
            .forEach(found::add);
      }
    }
    found.retainAll(selected);
    return found;
  }

  /** A table without a key has its whole rows logged. */
  private boolean refersToRowKey(ForeignKey key) throws SQLException {
    if (tables.unreadable().contains(key.parent())) {
      return true;
    }
    List<Column> logged =
        catalog.describe(key.parent()).map(TableSchema::keyColumns).orElse(List.of());
    return logged.isEmpty()
        || key.parentColumns().stream()
            .allMatch(name -> logged.stream().anyMatch(one -> one.name().equalsIgnoreCase(name)));
  }
}
