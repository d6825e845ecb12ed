package io.combline.hive;

import io.combline.core.Alias;
import io.combline.core.Digests;
import io.combline.core.Table;
import io.combline.core.TableName;
import io.combline.hive.sql.HiveQl;
import java.util.Collection;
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
 * The rule that gives source names their Hive names: lower-case it and replace what Hive cannot
 * take; if the result is taken, reserved or too long, end it with a hash of the source's spelling.
 */
public final class HiveNames {
  /** Ends the name of the column that has the text of values Hive cannot hold. */
  public static final String RAW_SUFFIX = "__raw";

  static final String INTERNAL_SUFFIX = "__combline";

  /** Ends the name of the database with the views of the bases alone. */
  static final String MERGED_SUFFIX = "__merged";

  /** Ends the name of the database with the last states of dropped tables. */
  static final String DROPPED_SUFFIX = "__dropped";

  static final String HISTORY_SUFFIX = "__history";

  /** Leaves room for a suffix within the 128 characters that every metastore takes. */
  private static final int MAX_LENGTH = 120;

  private static final int MAX_SUFFIXED_LENGTH = 128;
  private static final int HASH_LENGTH = 6;
  private static final int MOST_CLASHES = 4;

  /** The highest letter that Hive takes in a table's name, and in a column's. */
  private static final char LAST_IN_TABLES = 'z';

  private static final char LAST_IN_COLUMNS = Character.MAX_VALUE;

  /** Hive's virtual columns. */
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

  private HiveNames() {}

  /**
   * Names a new table.
   *
   * @param otherTables the source's other tables. One without an alias yet keeps its claim to a
   *     name that it spells exactly
   */
  public static Alias assign(
      String source, TableName name, List<String> columnNames, Collection<Table> otherTables) {
    return renamed(
        source, new Alias("", "", columnNames(columnNames, Set.of())), name, otherTables);
  }

  /** The same table with these columns. Those it had before keep their names. */
  public static Alias withColumns(Alias previous, List<String> columnNames) {
    return new Alias(
        previous.database(), previous.table(), columns(previous.columns(), columnNames, Set.of()));
  }

  /** The same columns under the table's new name. The others must not include the table itself. */
  public static Alias renamed(
      String source, Alias previous, TableName newName, Collection<Table> otherTables) {
    String database = database(source, newName.schema(), otherTables);
    Set<String> taken = new HashSet<>();
    for (Table other : otherTables) {
      Alias alias = other.alias();
      if (alias != null && alias.database().equals(database)) {
        taken.add(alias.table());
      } else if (other.name().schema().equals(newName.schema()) && !other.name().equals(newName)) {
        taken.add(other.name().table());
      }
    }
    return new Alias(database, tableName(newName.table(), taken), previous.columns());
  }

  /**
   * Names the view of a dropped table's last state.
   *
   * @param takenQualifiedNames as {@link #qualified} writes them
   */
  public static Alias dropped(Alias live, Set<String> takenQualifiedNames) {
    Predicate<String> tooLong = text -> (text + DROPPED_SUFFIX).length() > MAX_SUFFIXED_LENGTH;
    String stem = live.database();
    String database = (tooLong.test(stem) ? shortened(stem) : stem) + DROPPED_SUFFIX;
    String table =
        free(
            live.table(),
            LAST_IN_TABLES,
            text -> takenQualifiedNames.contains(HiveQl.qualified(database, text)));
    return new Alias(database, table, live.columns());
  }

  private static String shortened(String name) {
    return name.substring(0, name.length() - 2 * HASH_LENGTH)
        + "_"
        + Digests.of(name).substring(0, HASH_LENGTH);
  }

  /** Whether the rule could have given a table of that name this alias. */
  public static boolean standsFor(String source, Alias alias, TableName name) {
    String database = source + "_" + name.schema();
    // A name that was given before this suffix was reserved stays.
    boolean inDatabase =
        alias.database().endsWith(DROPPED_SUFFIX)
            ? alias.database().equals(plain(database, LAST_IN_TABLES))
            : standsFor(alias.database(), taken -> databaseName(database, taken));
    return inDatabase && standsFor(alias.table(), taken -> tableName(name.table(), taken));
  }

  private static boolean standsFor(String given, Function<Set<String>, String> rule) {
    Set<String> passed = new HashSet<>();
    while (passed.size() < MOST_CLASHES && !passed.contains(given)) {
      passed.add(rule.apply(passed));
    }
    return passed.contains(given);
  }

  /** A table's or database's name by the rule, where these are taken. */
  public static String tableName(String name, Set<String> taken) {
    return free(name, LAST_IN_TABLES, text -> taken.contains(text) || isReserved(text));
  }

  /** That of a database of live views, beside which their dropped tables get one. */
  private static String databaseName(String name, Set<String> taken) {
    return free(
        name,
        LAST_IN_TABLES,
        text -> taken.contains(text) || isReserved(text) || text.endsWith(DROPPED_SUFFIX));
  }

  private static boolean isReserved(String name) {
    return Stream.of(INTERNAL_SUFFIX, MERGED_SUFFIX, HISTORY_SUFFIX).anyMatch(name::endsWith);
  }

  /** Hive's name for each of a table's columns by the rule, where these are taken. */
  public static Map<String, String> columnNames(List<String> names, Set<String> taken) {
    return columns(Map.of(), names, taken);
  }

  /** Holds a source's staging and base tables and its cut. */
  public static String internalDatabase(String source) {
    return source + INTERNAL_SUFFIX;
  }

  /** Ready to put after FROM. */
  public static String qualified(Alias alias) {
    return HiveQl.qualified(alias.database(), alias.table());
  }

  private static String database(String source, String schema, Collection<Table> otherTables) {
    Set<String> taken = new HashSet<>();
    for (Table other : otherTables) {
      Alias alias = other.alias();
      boolean sameSchema = other.name().schema().equals(schema);
      if (alias == null) {
        if (!sameSchema) {
          taken.add(source + "_" + other.name().schema());
        }
      } else if (sameSchema && !alias.database().endsWith(INTERNAL_SUFFIX)) {
        return alias.database();
      } else {
        taken.add(alias.database());
      }
    }
    return databaseName(source + "_" + schema, taken);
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
