package io.combline.extractor.mysql.ddl;

import io.combline.core.model.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The effects of an ALTER TABLE that reach beyond its own table. They are read from reserved words
 * alone, so they are known even if the table is not followed or the grammar refuses the statement.
 */
final class AlterOutline {
  private final Map<String, String> renamedColumns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private Optional<TableName> newName = Optional.empty();
  private Optional<TableName> partner = Optional.empty();
  private boolean dropsConstraint;
  private boolean movesRows;
  private boolean maintainsPartitions;

  /** Reads the statement from just after the table's name to its end. */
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
        // REORGANIZE of list partitions drops the rows whose value is in none of the new lists.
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

  /** Maps each renamed column's old name to its new one. The old names ignore case. */
  Map<String, String> renamedColumns() {
    return renamedColumns;
  }

  boolean reusesColumnName() {
    return renamedColumns.values().stream().anyMatch(renamedColumns::containsKey);
  }

  Optional<TableName> newName() {
    return newName;
  }

  /** Returns the table that a partition is exchanged with, made from or made into. */
  Optional<TableName> partner() {
    return partner;
  }

  boolean dropsConstraint() {
    return dropsConstraint;
  }

  /** Returns whether the statement adds or removes rows without logging them. */
  boolean movesRows() {
    return movesRows;
  }

  /**
   * Returns whether the statement only maintains partitions. No other clause may stand beside such
   * an operation.
   */
  boolean maintainsPartitions() {
    return maintainsPartitions;
  }
}
