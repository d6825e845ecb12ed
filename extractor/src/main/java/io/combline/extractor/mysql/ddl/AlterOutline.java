package io.combline.extractor.mysql.ddl;

import io.combline.core.model.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What an ALTER TABLE does beyond its own table. It is read from reserved words alone, so it is
 * known also for a table that is not followed, or a statement that the grammar refuses.
 */
final class AlterOutline {
  private final Map<String, String> renamedColumns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private Optional<TableName> newName = Optional.empty();
  private Optional<TableName> partner = Optional.empty();
  private boolean dropsConstraint;
  private boolean movesRows;
  private boolean maintainsPartitions;

  /** Reads from after the table's name to the end. */
  AlterOutline(LoggedStatement statement) {
    while (statement.hasMore()) {
      Token word = statement.next();
      Token following = statement.token(statement.at());
      if (word.is("CHANGE") || (word.is("RENAME") && following.is("COLUMN"))) {
        readColumnRename(statement);
      } else if (word.is("RENAME") && !following.is("INDEX", "KEY")) {
        statement.take("TO", "AS", "=");
        newName = Optional.of(statement.table());
      } else if (word.is("TABLE")) {
        partner = Optional.of(statement.table());
        movesRows = true;
      } else if (word.is("DROP") && following.is("FOREIGN", "CONSTRAINT")) {
        dropsConstraint = true;
      } else if (word.is("DISCARD", "IMPORT") && following.is("TABLESPACE", "PARTITION")) {
        movesRows = true;
      } else if (following.is("PARTITION") && !statement.token(statement.at() + 1).is("BY")) {
        // Rows whose value is in none of the new lists are dropped.
        movesRows |=
            word.is("DROP", "TRUNCATE", "REPAIR")
                || (word.is("REORGANIZE") && statement.contains("IN"));
        maintainsPartitions |=
            word.is("ADD", "REORGANIZE", "COALESCE", "REBUILD", "OPTIMIZE", "ANALYZE", "CHECK");
      }
    }
  }

  private void readColumnRename(LoggedStatement statement) {
    statement.take("COLUMN");
    statement.takeIfExists();
    String from = statement.next().text();
    statement.take("TO");
    String to = statement.next().text();
    if (!from.equalsIgnoreCase(to)) {
      renamedColumns.put(from, to);
    }
  }

  /** New names by old ones, which are compared without regard to case. */
  Map<String, String> renamedColumns() {
    return renamedColumns;
  }

  boolean reusesColumnName() {
    return renamedColumns.values().stream().anyMatch(renamedColumns::containsKey);
  }

  Optional<TableName> newName() {
    return newName;
  }

  /** The table that a partition is exchanged with, made from or made into. */
  Optional<TableName> partner() {
    return partner;
  }

  boolean dropsConstraint() {
    return dropsConstraint;
  }

  /** Whether rows come or go without being logged. */
  boolean movesRows() {
    return movesRows;
  }

  /** Whether it is one of the operations on partitions, which allow no other clause beside them. */
  boolean maintainsPartitions() {
    return maintainsPartitions;
  }
}
