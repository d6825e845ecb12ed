package io.combline.cli.config;

import io.combline.core.model.TablePattern;
import io.combline.engine.privacy.ColumnRule;
import io.combline.engine.privacy.HashKey;
import io.combline.engine.privacy.PrivateColumns;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Reads a source's {@code columns} and {@code hash_key}. */
final class ColumnsReader {
  private static final int MIN_KEY_LENGTH = 16;

  private ColumnsReader() {}

  static PrivateColumns read(Section source) {
    Section tables = source.caseSensitiveSection("columns");
    List<ColumnRule> rules = tables.keys().stream().map(pattern -> rule(tables, pattern)).toList();
    if (rules.stream().allMatch(rule -> rule.hash().isEmpty())) {
      return new PrivateColumns(rules, Optional.empty());
    }
    String key = source.checkSecret("hash_key").required("hash_key", "${HASH_KEY}").strip();
    if (key.length() < MIN_KEY_LENGTH) {
      throw source.errorAt(
          "hash_key",
          "hash_key has fewer than %d characters, so it could be guessed."
              .formatted(MIN_KEY_LENGTH),
          "Make one with `openssl rand -hex 32`.");
    }
    return new PrivateColumns(rules, Optional.of(new HashKey(key)));
  }

  private static ColumnRule rule(Section tables, String pattern) {
    Section rule = tables.section(pattern).allow("exclude", "only", "hash");
    for (String key : rule.keys().isEmpty() ? List.of("exclude") : rule.keys()) {
      if (columns(rule, key).isEmpty()) {
        throw tables.errorAt(
            pattern,
            "the rule for "
                + pattern
                + " names no column"
                + (rule.keys().isEmpty() ? "." : " under " + key + "."),
            "Write it like {exclude: [notes], hash: [email]} or {only: [id, city]}.");
      }
    }
    return new ColumnRule(
        TablePattern.parse(pattern),
        columns(rule, "exclude"),
        columns(rule, "only"),
        columns(rule, "hash"));
  }

  private static List<String> columns(Section rule, String key) {
    return rule.list(key, name -> name.toLowerCase(Locale.ROOT));
  }
}
