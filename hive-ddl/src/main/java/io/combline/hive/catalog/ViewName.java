package io.combline.hive.catalog;

import io.combline.core.model.NameRule;
import io.combline.hive.sql.HiveQl;

/** The name of a view. Its text is quoted as needed, so that it can follow FROM. */
public record ViewName(String database, String table) {
  /** Whether this is a merged view, which shows a table as of its last merge. */
  public boolean merged() {
    return database.endsWith(NameRule.MERGED_SUFFIX);
  }

  @Override
  public String toString() {
    return HiveQl.qualified(database, table);
  }
}
