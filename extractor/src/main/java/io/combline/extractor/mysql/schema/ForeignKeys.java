package io.combline.extractor.mysql.schema;

import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.ForeignKey.Action;
import java.util.List;
import java.util.stream.IntStream;

/** What the statements in the log and the catalog have in common about foreign keys. */
public final class ForeignKeys {
  /** From this version on, a new key's name is unique only in its table, and may be a number. */
  public static final int FIRST_MARIADB_WITH_OTHER_NAMES = 120_100;

  private ForeignKeys() {}

  /**
   * Reads one action. The servers accept SET DEFAULT, but treat it as RESTRICT.
   *
   * @param clauses what follows the parent's columns, in upper case and with or without spaces
   * @param event DELETE or UPDATE
   */
  public static Action action(String clauses, String event) {
    String joined = clauses.replace(" ", "");
    if (joined.contains("ON" + event + "CASCADE")) {
      return Action.CASCADE;
    }
    return joined.contains("ON" + event + "SETNULL") ? Action.SET_NULL : Action.NONE;
  }

  /** Whether a cascade through a key may set its columns, rather than only delete rows. */
  public static boolean maySet(ForeignKey key) {
    return key.changesOnUpdate() || (key.changesOnDelete() && key.onDelete() != Action.CASCADE);
  }

  public static boolean isUnknown(ForeignKey key) {
    return key.onDelete() == Action.UNKNOWN || key.onUpdate() == Action.UNKNOWN;
  }

  /** Returns a key that the server may no longer have, or may not carry out. */
  public static ForeignKey inDoubt(ForeignKey key) {
    return new ForeignKey(
        key.name(),
        key.columns(),
        key.parent(),
        key.parentColumns(),
        key.changesOnDelete() ? Action.UNKNOWN : Action.NONE,
        key.changesOnUpdate() ? Action.UNKNOWN : Action.NONE);
  }

  /** Every other engine accepts a foreign key and forgets it. */
  public static boolean areKeptBy(String engine) {
    return engine.equals("innodb") || engine.equals("innobase");
  }

  /** Also returns true for the engine "", which the DDL did not name. */
  public static boolean mayBeKeptBy(String engine) {
    return engine.isEmpty() || areKeptBy(engine);
  }

  /**
   * Returns whether the columns on both sides of a key have types that InnoDB joins. MariaDB lets a
   * parent be created with others while {@code foreign_key_checks} is off, and then ignores the
   * key.
   */
  public static boolean typesFit(ForeignKey key, List<Column> child, List<Column> parent) {
    return IntStream.range(0, key.columns().size())
        .allMatch(
            i ->
                child.stream()
                    .filter(own -> own.id() == key.columns().get(i))
                    .anyMatch(
                        own ->
                            parent.stream()
                                .filter(
                                    one -> one.name().equalsIgnoreCase(key.parentColumns().get(i)))
                                .anyMatch(one -> typesFit(own, one))));
  }

  private static boolean typesFit(Column own, Column parent) {
    SqlType one = SqlType.of(own);
    SqlType other = SqlType.of(parent);
    String collation = ColumnTraits.of(own).collation();
    String parentCollation = ColumnTraits.of(parent).collation();
    return one.family() == other.family()
        && switch (one.family()) {
          case INTEGER -> one.name().equals(other.name()) && one.unsigned() == other.unsigned();
          case TEXT ->
              collation.isEmpty() || parentCollation.isEmpty() || collation.equals(parentCollation);
          default -> true;
        };
  }
}
