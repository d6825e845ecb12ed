package io.combline.hive.catalog;

import io.combline.core.model.NameRule;
import io.combline.hive.sql.HiveQl;

public record ViewName(String database, String table) {
  /** Ready to put after FROM. */
  public boolean merged() {
    return database.endsWith(NameRule.MERGED_SUFFIX);
  }

  @Override
  public String toString() {
    return HiveQl.qualified(database, table);
  }
}
