package io.combline.warehouse.dialect;

import io.combline.warehouse.sql.SqlTemplates;
import java.util.List;
import java.util.Map;

/**
 * The dialects share the definition of Combline's own tables, and differ in two types and the table
 * options.
 */
final class BookkeepingDdl {
  private BookkeepingDdl() {}

  static List<String> statements(
      String quotedSchema, String textType, String timeType, String options) {
    Map<String, String> variables =
        Map.of(
            "schema", quotedSchema, "textType", textType, "timeType", timeType, "options", options);
    return List.of(
        SqlTemplates.render("common/create-bookkeeping-tables", variables).split(";\\s*"));
  }
}
