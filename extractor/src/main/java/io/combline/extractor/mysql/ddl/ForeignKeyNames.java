package io.combline.extractor.mysql.ddl;

import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.extractor.mysql.schema.ForeignKeys;
import io.combline.extractor.mysql.schema.TableSelection;
import java.util.List;
import java.util.Optional;

/** Names the foreign keys of one statement as the server does. A name that is not known is "". */
final class ForeignKeyNames {
  private static final String GENERATED = "_ibfk_";
  private static final int FIRST_MYSQL_TO_IGNORE_INDEX_NAME = 80_016;

  private final TableName table;
  private final ParserSettings settings;
  private boolean numbersKnown;
  private long lastNumber;

  /**
   * @param before the table's keys before the statement, including those that it drops
   */
  ForeignKeyNames(
      TableName table, List<ForeignKey> before, ParserSettings settings, TableSelection selection) {
    this.table = table;
    this.settings = settings;
    numbersKnown =
        before.stream().noneMatch(ForeignKeyNames::isUnsure)
            && !(settings.mariaDb()
                && settings.version() >= ForeignKeys.FIRST_MARIADB_WITH_OTHER_NAMES);
    lastNumber =
        before.stream()
            .flatMap(key -> suffix(key, table, selection).stream())
            .filter(suffix -> suffix.matches("[1-9]\\d{0,9}"))
            .mapToLong(Long::parseLong)
            .max()
            .orElse(0);
  }

  /** Format 1 stored no columns, and did not follow a name through RENAME TABLE. */
  static boolean isUnsure(ForeignKey key) {
    return key.name().isEmpty() || key.columns().isEmpty();
  }

  /** Returns a key as it is after its table was renamed. A generated name follows the table's. */
  static ForeignKey renamed(
      ForeignKey key, TableName from, TableName to, TableSelection selection) {
    return suffix(key, from, selection)
        .map(suffix -> key.withName(to.table() + GENERATED + suffix))
        .orElse(key);
  }

  private static Optional<String> suffix(
      ForeignKey key, TableName table, TableSelection selection) {
    String prefix = table.table() + GENERATED;
    String name = key.name();
    return name.length() > prefix.length()
            && selection.name("", name.substring(0, prefix.length())).table().equals(prefix)
        ? Optional.of(name.substring(prefix.length()))
        : Optional.empty();
  }

  /**
   * Returns the name of the statement's next key.
   *
   * @param constraint the name after CONSTRAINT, or ""
   * @param index the name after FOREIGN KEY, or ""
   */
  String of(String constraint, String index, boolean inAlter) {
    // MariaDB can add a key in place only without checks. It then prefers the index's name, and may
    // count from one again.
    boolean mayBeInPlace = settings.mariaDb() && inAlter && !settings.query().checksForeignKeys();
    if (!constraint.isEmpty()) {
      boolean either = mayBeInPlace && !index.isEmpty() && !index.equalsIgnoreCase(constraint);
      return either ? "" : constraint;
    }
    if (!index.isEmpty() && settings.mariaDb()) {
      return index;
    }
    numbersKnown &= index.isEmpty() || settings.version() >= FIRST_MYSQL_TO_IGNORE_INDEX_NAME;
    numbersKnown &= !mayBeInPlace || lastNumber == 0;
    return numbersKnown ? table.table() + GENERATED + ++lastNumber : "";
  }
}
