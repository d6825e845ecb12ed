package io.combline.extractor.mysql.schema;

import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.extractor.mysql.server.SqlSession.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Finds the foreign keys that the catalog lists but the server may not carry out. They arise while
 * {@code foreign_key_checks} is off, when a parent is created with another engine. MariaDB also
 * allows a parent that is partitioned, has other types or lacks the index.
 */
final class IgnoredKeys {
  private final SourceCatalog catalog;
  private final boolean mariaDb;

  IgnoredKeys(SourceCatalog catalog, boolean mariaDb) {
    this.catalog = catalog;
    this.mariaDb = mariaDb;
  }

  /** Returns a table's keys, of which those that may be ignored have unknown actions. */
  List<ForeignKey> marked(List<ForeignKey> keys, List<Column> columns) throws SQLException {
    List<ForeignKey> marked = new ArrayList<>();
    for (ForeignKey key : keys) {
      boolean ignored = key.cascades() && mayBeIgnored(key, columns);
      marked.add(ignored ? ForeignKeys.inDoubt(key) : key);
    }
    return marked;
  }

  private boolean mayBeIgnored(ForeignKey key, List<Column> columns) throws SQLException {
    TableName parent = key.parent();
    List<Row> found = catalog.about(parent, "ENGINE, CREATE_OPTIONS", "TABLES", "");
    if (found.isEmpty()) {
      return false;
    }
    if (!ForeignKeys.areKeptBy(found.get(0).text(0).toLowerCase(Locale.ROOT))
        || found.get(0).text(1).contains("partitioned")) {
      return true;
    }
    return mariaDb
        && !(isIndexed(key) && ForeignKeys.typesFit(key, columns, catalog.columns(parent)));
  }

  /** Only the first column is tested, since InnoDB ends each index with the primary key. */
  private boolean isIndexed(ForeignKey key) throws SQLException {
    return catalog.about(key.parent(), "COLUMN_NAME", "STATISTICS", "AND SEQ_IN_INDEX = 1").stream()
        .anyMatch(row -> row.text(0).equalsIgnoreCase(key.parentColumns().get(0)));
  }
}
