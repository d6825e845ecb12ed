package io.combline.hive.catalog;

import io.combline.core.model.Column;
import io.combline.core.model.NameRule;
import io.combline.core.model.Part;
import io.combline.hive.catalog.StoredTableName.Role;
import io.combline.hive.sql.HiveServerInfo;
import io.combline.hive.sql.Latin1;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableDeclaration;
import io.combline.hive.sql.Templates;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes the statements that make and drop databases, stored tables and partitions. */
public record CatalogStatements(Namespace namespace) {
  /** What Hive itself assumes of a file whose raw size it does not know. */
  private static final int USUAL_COMPRESSION = 10;

  public String createDatabase(String name) {
    return Templates.call("createDatabase", name);
  }

  public String dropDatabase(String name) {
    return Templates.call("dropDatabase", name);
  }

  public String createTable(TablePartitions stored) {
    boolean base = stored.table().role() == Role.BASE;
    List<TableDeclaration.DeclaredColumn> columns = new ArrayList<>();
    if (stored.ofHistory()) {
      columns.addAll(List.of(LineHeader.OP, LineHeader.SEQNO, LineHeader.ROW_ID));
    }
    for (StoredField field : StoredField.all(stored.schema(), column -> true)) {
      Column column = stored.schema().column(field.columnId());
      columns.add(
          new TableDeclaration.DeclaredColumn(
              field.encoded(stored.times()),
              Latin1.comment(column.name() + (field.raw() ? NameRule.RAW_SUFFIX : ""))));
    }
    String comment =
        Latin1.comment(
            (base && !stored.ofHistory() ? "Rows of " : "Changes to ") + stored.schema().name());
    return Templates.render(
        base ? "base-table" : "staging-table",
        Map.of(
            "declaration",
            new TableDeclaration(namespace.qualified(stored.table().name()), comment, columns),
            "header",
            LineHeader.NAMES,
            "location",
            namespace.locationOf(stored.table().path()),
            "marks",
            namespace.marks()));
  }

  public String addPartitions(TablePartitions stored, List<Long> ids, HiveServerInfo server) {
    StoredTableName table = stored.table();
    return Templates.call(
        "addPartitions",
        namespace.qualified(table.name()),
        table.partitionColumn(),
        ids,
        stored.tooWideForStatistics(server));
  }

  /**
   * Tells Hive a part's rows and their size in memory, by which it plans joins. Parquet's encodings
   * can make a column smaller than its values, so each value counts for some bytes at least.
   */
  public String setStatistics(TablePartitions stored, Part part) {
    long raw = part.rawBytes() > 0 ? part.rawBytes() : part.bytes() * USUAL_COMPRESSION;
    long least = part.rows() * stored.schema().columns().size() * Long.BYTES;
    return Templates.call(
        "setStatistics",
        namespace.qualified(stored.table().name()),
        part.id(),
        part.rows(),
        Math.max(raw, least));
  }

  public String dropPartitions(StoredTableName table, List<Long> ids) {
    return Templates.call(
        "dropPartitions", namespace.qualified(table.name()), table.partitionColumn(), ids);
  }

  public String dropTable(String internalName) {
    return Templates.call("dropStoredTable", namespace.qualified(internalName));
  }

  public String dropView(ViewName view) {
    return Templates.call("dropView", view.toString());
  }

  /**
   * Returns the statements that declare these tables and partitions. A script begins with them,
   * since Hive would read a partition that it does not know as empty.
   */
  public List<String> declare(List<TablePartitions> storedTables, HiveServerInfo server) {
    List<String> declarations = new ArrayList<>();
    if (storedTables.stream().anyMatch(stored -> stored.tooWideForStatistics(server))) {
      declarations.add(Templates.call("withoutStatistics"));
    }
    for (TablePartitions stored : storedTables) {
      declarations.add(createTable(stored));
      if (!stored.ids().isEmpty()) {
        declarations.add(addPartitions(stored, stored.ids(), server));
      }
    }
    return declarations;
  }
}
