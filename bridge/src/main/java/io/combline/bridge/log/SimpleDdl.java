package io.combline.bridge.log;

import io.combline.bridge.table.PresentTables;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.TableSchema;
import io.combline.extractor.common.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Knows the few statements whose whole effect their text shows. Each pattern must match all of a
 * statement, so any further clause costs a new copy and never a guess.
 */
final class SimpleDdl {
  private static final String NAME = "(?:\\w+|\"[^\"]+\"|`[^`]+`)";
  private static final String TABLE = "TABLE (?:" + NAME + "\\.)?" + NAME;
  private static final String COLUMN = "(" + NAME + ")";
  private static final Pattern CHANGES_NO_ROW =
      statement(
          "(?:CREATE (?:UNIQUE |BITMAP )?INDEX|COMMENT ON|GRANT|REVOKE|ANALYZE|ALTER "
              + TABLE
              + " ADD PARTITION) .*");
  private static final Pattern TRUNCATE =
      statement("TRUNCATE " + TABLE + "(?: (?:DROP|REUSE) STORAGE)?");
  private static final Pattern RENAME_COLUMN =
      statement("ALTER " + TABLE + " RENAME COLUMN " + COLUMN + " TO " + COLUMN);
  private static final Pattern DROP_COLUMN = statement("ALTER " + TABLE + " DROP COLUMN " + COLUMN);
  private static final Pattern ADD_COLUMN =
      statement(
          "ALTER "
              + TABLE
              + " ADD(?: COLUMN | |\\s*\\(\\s*)"
              + COLUMN
              + " (\\w+)(?:\\s*\\([\\d,\\s]+\\))?(?: DEFAULT (0|-?[1-9]\\d{0,8}))?\\s*\\)?");

  private SimpleDdl() {}

  private static Pattern statement(String words) {
    return Pattern.compile("(?is)\\s*" + words.replace(" ", "\\s+") + "\\s*;?\\s*");
  }

  static boolean changesNoRow(String ddl) {
    return CHANGES_NO_ROW.matcher(ddl).matches();
  }

  static boolean truncates(String ddl) {
    return TRUNCATE.matcher(ddl).matches();
  }

  static boolean mentions(String ddl, String name) {
    return Pattern.compile("(?iu)(?<!\\w)" + Pattern.quote(name) + "(?!\\w)").matcher(ddl).find();
  }

  /** Returns the table after the statement, or nothing if that is not certain. */
  static Optional<TableSchema> alter(String ddl, TableSchema table, PresentTables catalog) {
    List<Column> columns = new ArrayList<>(table.columns());
    Matcher rename = RENAME_COLUMN.matcher(ddl);
    Matcher drop = DROP_COLUMN.matcher(ddl);
    Matcher add = ADD_COLUMN.matcher(ddl);
    if (drop.matches()) {
      // The columns that identify a row must stay, and without a key those are all.
      return find(table, drop.group(1))
          .filter(old -> !table.key().isEmpty() && !table.key().contains(old.id()))
          .map(old -> with(table, columns.stream().filter(one -> one.id() != old.id()).toList()));
    }
    if (rename.matches()) {
      // The catalog knows in which case the server has stored the new name.
      Optional<Column> old = find(table, rename.group(1));
      Optional<Column> now =
          catalog.describe(table.name()).flatMap(one -> find(one, rename.group(2)));
      if (old.isEmpty() || now.isEmpty()) {
        return Optional.empty();
      }
      columns.set(columns.indexOf(old.get()), Columns.named(old.get(), now.get().name()));
    } else if (add.matches() && !table.key().isEmpty() && find(table, add.group(1)).isEmpty()) {
      String fill = add.group(3);
      Optional<Column> now =
          catalog
              .describe(table.name())
              .flatMap(one -> find(one, add.group(1)))
              .filter(one -> one.nullable() && one.sourceType().equalsIgnoreCase(add.group(2)))
              .filter(
                  one -> fill == null || Set.of(Kind.INT, Kind.BIGINT).contains(one.type().kind()));
      if (now.isEmpty()) {
        return Optional.empty();
      }
      columns.add(Columns.filled(now.get().numbered(table.lastColumnId() + 1), fill));
    } else {
      return Optional.empty();
    }
    // Both took a fact from the catalog, which holds only if no later DDL has changed the table.
    TableSchema altered = with(table, columns);
    return catalog
        .describe(table.name())
        .filter(now -> PresentTables.alike(now, altered))
        .map(now -> altered);
  }

  private static Optional<Column> find(TableSchema table, String written) {
    String name = written.replaceAll("^[\"`]|[\"`]$", "");
    List<Column> found =
        table.columns().stream().filter(column -> column.name().equalsIgnoreCase(name)).toList();
    return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
  }

  private static TableSchema with(TableSchema table, List<Column> columns) {
    int lastId = Math.max(table.lastColumnId(), columns.get(columns.size() - 1).id());
    return new TableSchema(
        table.name(),
        "",
        columns,
        table.key(),
        List.of(),
        List.of(),
        lastId,
        false,
        table.attributes());
  }
}
