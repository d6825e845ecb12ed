package io.combline.warehouse.model;

import io.combline.core.util.Digests;
import java.nio.charset.StandardCharsets;
import java.util.Set;

/**
 * The names that Combline reserves in a warehouse, and the rule that keeps other names short and
 * apart from them.
 */
public final class TargetNames {
  public static final String POSITION_TABLE = "combline_position";
  public static final String RECORDS_TABLE = "combline_tables";
  public static final String CONFLICTS_TABLE = "combline_conflicts";
  public static final Set<String> BOOKKEEPING_TABLES =
      Set.of(POSITION_TABLE, RECORDS_TABLE, CONFLICTS_TABLE);

  /** Starts the name of every work table, which is one that readers are not meant to use. */
  public static final String WORK_PREFIX = "combline_work_";

  /** This is PostgreSQL's limit, and no other warehouse has a lower one. */
  private static final int MAX_BYTES = 63;

  private static final int HASH_LENGTH = 6;

  private TargetNames() {}

  public static boolean isReserved(String table) {
    return BOOKKEEPING_TABLES.contains(table) || table.startsWith(WORK_PREFIX);
  }

  /** Returns a table's name in any warehouse, given its published name. */
  public static String tableName(String published) {
    return fitted(published, isReserved(published));
  }

  /**
   * Returns the name itself unless it is reserved or too long. In that case the result ends in a
   * hash.
   */
  public static String fitted(String name, boolean reserved) {
    if (!reserved && bytes(name) <= MAX_BYTES) {
      return name;
    }
    // A user's table must not look like a work table, which Combline may drop.
    String stem = name.startsWith(WORK_PREFIX) ? "_" + name : name;
    while (bytes(stem) >= MAX_BYTES - HASH_LENGTH) {
      stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
    }
    return stem + "_" + Digests.of(name).substring(0, HASH_LENGTH);
  }

  private static int bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8).length;
  }
}
