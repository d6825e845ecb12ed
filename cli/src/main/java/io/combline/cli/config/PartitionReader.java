package io.combline.cli.config;

import io.combline.core.ComblineException;
import io.combline.core.model.Partitioning;
import io.combline.core.model.TablePattern;
import io.combline.engine.context.LayoutRules;
import io.combline.engine.context.PartitionRule;
import java.util.Arrays;

/** Reads a source's {@code partition}. */
final class PartitionReader {
  private PartitionReader() {}

  static LayoutRules read(Section source) {
    Section tables = source.caseSensitiveSection("partition");
    return new LayoutRules(tables.keys().stream().map(pattern -> rule(tables, pattern)).toList());
  }

  private static PartitionRule rule(Section tables, String pattern) {
    if (!tables.isSection(pattern) || !pattern.matches("(?s)[^.]+\\..+")) {
      throw tables.errorAt(
          pattern,
          "the rule for "
              + pattern
              + " under partition needs a schema, a table, a column and a period.",
          "Write it like shop.orders: {column: created_at, by: month}.");
    }
    Section rule = tables.section(pattern).allow("column", "by");
    String column = rule.required("column", "created_at").strip();
    rule.required("by", "month");
    return new PartitionRule(
        TablePattern.parse(pattern),
        column,
        rule.parsed("by", PartitionReader::unit).orElseThrow());
  }

  private static Partitioning.Unit unit(String text) {
    return Arrays.stream(Partitioning.Unit.values())
        .filter(unit -> unit.name().equalsIgnoreCase(text))
        .findFirst()
        .orElseThrow(
            () ->
                ComblineException.user(
                    "'" + text + "' is not a period.\nWrite day, month or year."));
  }
}
