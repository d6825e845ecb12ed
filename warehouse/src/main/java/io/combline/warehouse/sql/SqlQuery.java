package io.combline.warehouse.sql;

import java.util.List;
import java.util.Map;

/** A query with the values of its parameters. */
public record SqlQuery(String sql, List<Object> parameters) {
  /**
   * Stands for a question that does not arise in some warehouse. It is not sent, and has no rows.
   */
  public static final SqlQuery NO_ROWS = of("");

  public static SqlQuery of(String sql, Object... parameters) {
    return new SqlQuery(sql, List.of(parameters));
  }

  /** Returns the query of a template that has no variables. */
  public static SqlQuery fromTemplate(String template, Object... parameters) {
    return of(SqlTemplates.render(template, Map.of()), parameters);
  }
}
