package io.combline.hive.catalog;

import io.combline.core.model.Column;
import io.combline.core.model.NameRule;
import io.combline.hive.catalog.StoredTable.Role;
import io.combline.hive.sql.HiveServerInfo;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableDeclaration;
import io.combline.hive.sql.Templates;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes the statements that make and drop databases, stored tables and partitions. */
public record CatalogStatements(Namespace namespace) {
  public String createDatabase(String name) {
    return Templates.render("database", Map.of("name", name));
  }

  public String dropDatabase(String name) {
    return Templates.render("drop-database", Map.of("name", name));
  }

  public String createTable(TablePartitions store) {
    boolean base = store.table().role() == Role.BASE;
    List<TableDeclaration.DeclaredColumn> columns = new ArrayList<>();
    if (store.ofHistory()) {
      columns.addAll(List.of(LineHeader.OP, LineHeader.SEQNO, LineHeader.ROW_ID));
    }
    for (StoredField field : StoredField.all(store.schema(), column -> true)) {
      Column column = store.schema().column(field.columnId());
      columns.add(
          new TableDeclaration.DeclaredColumn(
              field, column.name() + (field.raw() ? NameRule.RAW_SUFFIX : "")));
    }
    String comment =
        (base && !store.ofHistory() ? "Rows of " : "Changes to ") + store.schema().name();
    return Templates.render(
        base ? "base-table" : "staging-table",
        Map.of(
            "heading",
            new TableDeclaration(namespace.qualified(store.table().name()), comment, columns),
            "header",
            LineHeader.NAMES,
            "location",
            namespace.locationOf(store.table().path()),
            "marks",
            namespace.marks()));
  }

  public String addPartitions(TablePartitions store, List<Long> ids, HiveServerInfo server) {
    return partitions("add-partitions", store.table(), ids, store.tooWideForStatistics(server));
  }

  public String dropPartitions(StoredTable table, List<Long> ids) {
    return partitions("drop-partitions", table, ids, false);
  }

  private String partitions(String template, StoredTable table, List<Long> ids, boolean wide) {
    return Templates.render(
        template,
        Map.of(
            "table",
            namespace.qualified(table.name()),
            "column",
            table.partitionColumn(),
            "ids",
            ids,
            "wide",
            wide));
  }

  public String dropTable(String internalName) {
    return Templates.render("drop-table", Map.of("table", namespace.qualified(internalName)));
  }

  public String dropView(ViewName view) {
    return Templates.render("drop-view", Map.of("view", view.toString()));
  }

  /** For a script, since a partition that Hive does not know would read as empty. */
  public List<String> declare(List<TablePartitions> stores, HiveServerInfo server) {
    List<String> declarations = new ArrayList<>();
    if (stores.stream().anyMatch(store -> store.tooWideForStatistics(server))) {
      declarations.add(Templates.render("without-statistics", Map.of()));
    }
    for (TablePartitions store : stores) {
      declarations.add(createTable(store));
      if (!store.partitions().isEmpty()) {
        declarations.add(addPartitions(store, store.partitions(), server));
      }
    }
    return declarations;
  }
}
