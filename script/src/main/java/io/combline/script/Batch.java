package io.combline.script;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The contents of {@code batch.json}, which docs/scripts.md describes. Users' scripts read these
 * names, spelled in snake case.
 *
 * @param previous the id of the last batch that the script has loaded. It is null if the script
 *     must start afresh
 * @param dropped the tables that an earlier batch has brought, and that are no more
 * @param behind the tables that it cannot bring up to date, and that should stay as they are
 */
record Batch(
    String id,
    @Nullable String previous,
    String source,
    String storage,
    long seqno,
    String format,
    List<Name> dropped,
    List<Name> behind,
    List<TableChanges> tables) {

  /** A table's name in the target. */
  record Name(String schema, String table) {}

  /** A column's name in the target, and its type as Hive spells it. */
  record Column(String name, String type) {}

  /**
   * What a batch does to one table.
   *
   * @param oldName is null unless the table was renamed
   * @param oldColumns is null unless its columns have changed
   */
  record TableChanges(
      String schema,
      String table,
      List<Column> columns,
      List<String> key,
      boolean replace,
      @Nullable Name oldName,
      @Nullable List<Column> oldColumns,
      List<String> deletes,
      List<String> inserts) {}

  boolean changesNothing() {
    return dropped.isEmpty() && tables.isEmpty();
  }
}
