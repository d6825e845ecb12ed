package io.combline.extractor.mysql.ddl;

import io.combline.core.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The effects of an ALTER TABLE that reach beyond its own table. They are read from reserved words
 * alone, so they are known even if the table is not followed or the grammar refuses the statement.
 */
final class AlterOutline {
  private static final String[] PARTITION_VERBS = {
    "ADD",
    "DROP",
    "TRUNCATE",
    "REORGANIZE",
    "EXCHANGE",
    "CONVERT",
    "COALESCE",
    "REBUILD",
    "OPTIMIZE",
    "ANALYZE",
    "CHECK",
    "REPAIR"
  };

  private final Map<String, String> renamedColumns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private Optional<TableName> newName = Optional.empty();
  private Optional<TableName> partner = Optional.empty();
  private boolean dropsConstraint;
  private boolean mayDropIndex;
  private boolean replacesTablespace;
  private boolean onlyColumnClauses = true;
  private boolean redefinesColumns;
  private List<Token> partitionOperation = List.of();

  /** Reads the statement from just after the table's name to its end. */
  AlterOutline(LoggedStatement statement) {
    readClauses(statement.with(statement.rest(), statement.settings()));
    while (statement.hasMore()) {
      Token word = statement.next();
      Token following = statement.token(statement.at());
      mayDropIndex |= word.is("DROP") && !following.is("FOREIGN", "CHECK", "DEFAULT");
      if (partitionOperation.isEmpty()
          && isPartitionOperation(word, following, statement.token(statement.at() + 1))) {
        partitionOperation =
            statement.tokens().subList(statement.at() - 1, statement.tokens().size());
      } else if (word.is("CHANGE") || (word.is("RENAME") && following.is("COLUMN"))) {
        readColumnRename(statement);
      } else if (word.is("RENAME") && !following.is("INDEX", "KEY")) {
        statement.take("TO", "AS", "=");
        newName = Optional.of(statement.table());
      } else if (word.is("TABLE")) {
        partner = Optional.of(statement.table());
      } else if (word.is("DROP") && following.is("FOREIGN", "CONSTRAINT")) {
        dropsConstraint = true;
      } else if (word.is("DISCARD", "IMPORT") && following.is("TABLESPACE", "PARTITION")) {
        replacesTablespace = true;
      }
    }
  }

  private void readClauses(LoggedStatement clauses) {
    do {
      Token verb = clauses.peek();
      boolean addsKey = clauses.item().stream().anyMatch(word -> word.is("KEY", "UNIQUE"));
      redefinesColumns |= verb.is("CHANGE", "MODIFY");
      onlyColumnClauses &= verb.is("CHANGE", "MODIFY", "RENAME", "ALGORITHM", "LOCK") && !addsKey;
    } while (clauses.take(","));
  }

  private static boolean isPartitionOperation(Token word, Token second, Token third) {
    return (word.is("CONVERT") && second.is("TABLE"))
        || (word.is(PARTITION_VERBS) && second.is("PARTITION") && !third.is("BY"));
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

  boolean mayDropIndex() {
    return mayDropIndex;
  }

  /** Returns whether the statement only renames things or redefines columns. */
  boolean hasOnlyColumnClauses() {
    return onlyColumnClauses;
  }

  boolean redefinesColumns() {
    return redefinesColumns;
  }

  boolean replacesTablespace() {
    return replacesTablespace;
  }

  /** Returns the statement from the start of an operation on partitions, if it has one. */
  List<Token> partitionOperation() {
    return partitionOperation;
  }
}
