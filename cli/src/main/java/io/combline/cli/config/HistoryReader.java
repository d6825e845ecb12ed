package io.combline.cli.config;

import io.combline.core.model.TablePattern;
import io.combline.engine.context.HistoryRules;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Reads {@code history}, which is true or false, a list of tables, or a section with {@code tables}
 * and {@code retention}.
 */
final class HistoryReader {
  private static final String BOOLEAN = "(?i)true|yes|on|false|no|off";

  private HistoryReader() {}

  static HistoryRules read(Section root, String source, List<String> sources) {
    if (!root.isSection("history")) {
      return new HistoryRules(tables(root, "history", source, sources), Optional.empty());
    }
    Section history = root.section("history").allow("tables", "retention");
    return new HistoryRules(
        history.has("tables")
            ? tables(history, "tables", source, sources)
            : List.of(TablePattern.parse("*.*")),
        history.parsed("retention", ConfigValues::positiveDuration));
  }

  private static List<TablePattern> tables(
      Section section, String key, String source, List<String> sources) {
    return section.list(key, text -> pattern(text, source, sources)).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** Parses one entry. The result is empty if the entry names no table of that source. */
  private static Optional<TablePattern> pattern(String text, String source, List<String> sources) {
    if (text.matches(BOOLEAN)) {
      return Optional.of(TablePattern.parse("*.*")).filter(all -> ConfigValues.bool(text));
    }
    String[] parts = text.split("\\.", 3);
    String first = parts[0].toLowerCase(Locale.ROOT);
    if (parts.length == 3 && sources.contains(first)) {
      return Optional.of(TablePattern.parse(parts[1] + "." + parts[2]))
          .filter(own -> first.equals(source));
    }
    return Optional.of(TablePattern.parse(parts.length == 1 ? "*." + text : text));
  }
}
