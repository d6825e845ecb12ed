package io.combline.core.model;

import io.combline.core.util.Digests;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Turns the source's names into names that Hive accepts. A name is put in lower case, and
 * characters that Hive refuses are replaced. If the result is taken, reserved or too long, it gets
 * a hash of the source's spelling at its end.
 */
public final class NameRule {
  /** This ends the name of the column with the text of values that Hive cannot hold. */
  public static final String RAW_SUFFIX = "__raw";

  public static final String INTERNAL_SUFFIX = "__combline";

  /** This ends the name of the database whose views show the bases alone. */
  public static final String MERGED_SUFFIX = "__merged";

  /** This ends the name of the database with the last states of dropped tables. */
  public static final String DROPPED_SUFFIX = "__dropped";

  public static final String HISTORY_SUFFIX = "__history";

  public static final String CHANGES_SUFFIX = "__changes";

  /** This leaves room for a suffix within the 128 characters that every metastore takes. */
  private static final int MAX_LENGTH = 120;

  private static final int MAX_SUFFIXED_LENGTH = 128;
  private static final int HASH_LENGTH = 6;
  private static final int MOST_CLASHES = 4;

  /** Hive takes only ASCII letters in a table's name, but any letter in a column's. */
  private static final char LAST_IN_TABLES = 'z';

  private static final char LAST_IN_COLUMNS = Character.MAX_VALUE;

  /** These are the names of Hive's virtual columns. */
  private static final Set<String> RESERVED_COLUMNS =
      Set.of(
          "block__offset__inside__file",
          "file__path",
          "grouping__id",
          "input__file__name",
          "partition__hash",
          "partition__projection",
          "partition__spec__id",
          "raw__data__size",
          "row__id",
          "row__is__deleted",
          "row__offset__inside__block",
          "row__position",
          "snapshot__id");

  private NameRule() {}

  /**
   * Names a new table.
   *
   * @param others the claims of the source's other tables
   */
  public static PublishedName assign(
      String source, TableName name, List<String> columnNames, NameClaims others) {
    return renamed(
        source, new PublishedName("", "", columnNames(columnNames, Set.of())), name, others);
  }

  /** Names a table's new columns. Those that it had before keep their names. */
  public static PublishedName withColumns(PublishedName previous, List<String> columnNames) {
    return new PublishedName(
        previous.database(), previous.table(), columns(previous.columns(), columnNames, Set.of()));
  }

  /**
   * Names a renamed table, whose columns keep their names. The others must not include the table
   * itself.
   */
  public static PublishedName renamed(
      String source, PublishedName previous, TableName newName, NameClaims others) {
    String database = database(source, newName.schema(), others);
    String table = liveName(newName.table(), text -> others.hasTable(database, text, newName));
    return new PublishedName(database, table, previous.columns());
  }

  /**
   * Names the view of a dropped table's last state.
   *
   * @param taken tests a name of the form {@code database.table}
   */
  public static PublishedName dropped(PublishedName live, Predicate<String> taken) {
    Predicate<String> tooLong = text -> (text + DROPPED_SUFFIX).length() > MAX_SUFFIXED_LENGTH;
    String stem = live.database();
    String database = (tooLong.test(stem) ? shortened(stem) : stem) + DROPPED_SUFFIX;
    String table = free(live.table(), LAST_IN_TABLES, text -> taken.test(database + "." + text));
    return new PublishedName(database, table, live.columns());
  }

  private static String shortened(String name) {
    return name.substring(0, name.length() - 2 * HASH_LENGTH)
        + "_"
        + Digests.of(name).substring(0, HASH_LENGTH);
  }

  /** Whether the rule could have given a table of that name this published name. */
  public static boolean standsFor(String source, PublishedName publishedName, TableName name) {
    String database = source + "_" + name.schema();
    // A name that was given before its suffix was reserved stays.
    boolean inDatabase =
        publishedName.database().endsWith(DROPPED_SUFFIX)
            ? publishedName.database().equals(plain(database, LAST_IN_TABLES))
            : standsFor(publishedName.database(), taken -> databaseName(database, taken::contains));
    boolean asTable =
        publishedName.table().endsWith(CHANGES_SUFFIX)
            ? publishedName.table().equals(plain(name.table(), LAST_IN_TABLES))
            : standsFor(publishedName.table(), taken -> liveName(name.table(), taken::contains));
    return inDatabase && asTable;
  }

  private static boolean standsFor(String given, Function<Set<String>, String> rule) {
    Set<String> passed = new HashSet<>();
    while (passed.size() < MOST_CLASHES && !passed.contains(given)) {
      passed.add(rule.apply(passed));
    }
    return passed.contains(given);
  }

  /** Returns the rule's name for a table or database, avoiding the taken names. */
  public static String tableName(String name, Set<String> taken) {
    return tableName(name, taken::contains);
  }

  private static String tableName(String name, Predicate<String> taken) {
    return free(name, LAST_IN_TABLES, text -> taken.test(text) || isReserved(text));
  }

  /** Names a live view. It avoids the suffix of another table's view of changes. */
  private static String liveName(String name, Predicate<String> taken) {
    return tableName(name, text -> taken.test(text) || text.endsWith(CHANGES_SUFFIX));
  }

  /** Names a database of live views. It avoids the suffix of the databases for dropped tables. */
  private static String databaseName(String name, Predicate<String> taken) {
    return free(
        name,
        LAST_IN_TABLES,
        text -> taken.test(text) || isReserved(text) || text.endsWith(DROPPED_SUFFIX));
  }

  private static boolean isReserved(String name) {
    return Stream.of(INTERNAL_SUFFIX, MERGED_SUFFIX, HISTORY_SUFFIX).anyMatch(name::endsWith);
  }

  /** Returns the rule's name for each of a table's columns, avoiding the taken names. */
  public static Map<String, String> columnNames(List<String> names, Set<String> taken) {
    return columns(Map.of(), names, taken);
  }

  /** Renames those of a table's columns that have the name of a column which is put before them. */
  public static PublishedName afterHeader(PublishedName name, Set<String> header) {
    Map<String, String> names = new HashMap<>(name.columns());
    Set<String> taken = Set.copyOf(names.values());
    names.replaceAll(
        (column, given) ->
            header.contains(given)
                ? String.valueOf(columnNames(List.of(given), taken).get(given))
                : given);
    return new PublishedName(name.database(), name.table(), names);
  }

  /** Names the database that has a source's staging tables, base tables and cut. */
  public static String internalDatabase(String source) {
    return source + INTERNAL_SUFFIX;
  }

  private static String database(String source, String schema, NameClaims others) {
    String prefix = source + "_";
    Predicate<String> taken =
        text ->
            others.hasDatabase(text)
                || (text.startsWith(prefix)
                    && !text.equals(prefix + schema)
                    && others.hasUnpublishedTableIn(text.substring(prefix.length())));
    return others
        .databasesOf(schema)
        .filter(database -> !database.endsWith(INTERNAL_SUFFIX))
        .findFirst()
        .orElseGet(() -> databaseName(prefix + schema, taken));
  }

  private static Map<String, String> columns(
      Map<String, String> previous, List<String> names, Set<String> reserved) {
    Map<String, String> given = new HashMap<>(previous);
    given.keySet().retainAll(Set.copyOf(names));
    Set<String> taken = new HashSet<>(given.values());
    taken.addAll(RESERVED_COLUMNS);
    taken.addAll(reserved);
    // A name that only needs lower-casing goes before one that would be changed into it.
    List<String> inOrder =
        names.stream()
            .sorted((left, right) -> Integer.compare(change(left), change(right)))
            .toList();
    for (String name : inOrder) {
      if (!given.containsKey(name)) {
        String chosen =
            free(name, LAST_IN_COLUMNS, text -> taken.contains(text) || text.endsWith(RAW_SUFFIX));
        given.put(name, chosen);
        taken.add(chosen);
      }
    }
    return given;
  }

  private static int change(String column) {
    String plain = plain(column, LAST_IN_COLUMNS);
    if (plain.equals(column)) {
      return 0;
    }
    return plain.equals(column.toLowerCase(Locale.ROOT)) ? 1 : 2;
  }

  private static String free(String name, char lastLetter, Predicate<String> taken) {
    String plain = plain(name, lastLetter);
    String stem = plain.substring(0, Math.min(plain.length(), MAX_LENGTH - HASH_LENGTH - 1));
    String candidate = plain;
    String hash = name;
    while (candidate.isEmpty() || candidate.length() > MAX_LENGTH || taken.test(candidate)) {
      hash = Digests.of(hash);
      candidate = stem + "_" + hash.substring(0, HASH_LENGTH);
    }
    return candidate;
  }

  private static String plain(String name, char lastLetter) {
    StringBuilder plain = new StringBuilder();
    for (int character : name.toLowerCase(Locale.ROOT).codePoints().toArray()) {
      if (!Character.isLetterOrDigit(character)) {
        plain.append('_');
      } else if (character <= lastLetter) {
        plain.appendCodePoint(character);
      } else {
        plain.append("u%04x".formatted(character));
      }
    }
    return plain.toString();
  }
}
