package io.combline.hive.catalog;

import io.combline.core.model.Column;
import io.combline.core.model.NameRule;
import io.combline.core.model.Part;
import io.combline.core.model.TableFileSet;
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
  /** By default Hive broadcasts a table of up to 10 MB in a join, so this leaves a margin. */
  private static final long TINY_BYTES = 2L << 20;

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
   * Whether a table's statistics are worth their statements. They are not if it is one part that is
   * tiny both in truth and by Hive's own estimate.
   */
  public static boolean needsStatistics(TableFileSet fileSet) {
    return fileSet.parts().size() > 1
        || fileSet.parts().stream()
            .anyMatch(
                part ->
                    Math.max(
                            part.bytesInMemory(fileSet.schema()),
                            part.bytes() * Part.USUAL_COMPRESSION)
                        > TINY_BYTES);
  }

  /** Tells Hive a part's rows and their size in memory, by which it plans joins. */
  public String setStatistics(TablePartitions stored, Part part) {

    return Templates.call(
        "setStatistics",
        namespace.qualified(stored.table().name()),
        part.id(),
        part.rows(),
        part.bytesInMemory(stored.schema()));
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
