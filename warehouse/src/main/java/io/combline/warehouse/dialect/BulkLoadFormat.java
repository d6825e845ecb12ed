package io.combline.warehouse.dialect;

import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import java.util.List;
import java.util.function.Function;

/** How a warehouse takes many rows at once, as lines of tab-separated values. */
public interface BulkLoadFormat extends TypeMapping {
  /**
   * Returns the statement that reads the lines from the client.
   *
   * @param header the table's columns whose values come first in each line
   * @param nameInTable gives the quoted name that each of the schema's columns has in this table
   */
  String bulkLoad(
      String table,
      List<String> header,
      TargetTableSchema schema,
      Function<TargetColumn, String> nameInTable);

  default boolean loadsGzip() {
    return false;
  }

  default String nullMarker() {
    return "\\N";
  }

  /** Returns what goes before every value of a text column. */
  default String textPrefix() {
    return "";
  }

  /** Returns the character that follows a backslash to stand for a backslash, tab or line end. */
  default char escape(char special) {
    return "\\tnr".charAt("\\\t\n\r".indexOf(special));
  }
}
