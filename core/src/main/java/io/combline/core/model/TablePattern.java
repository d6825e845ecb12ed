package io.combline.core.model;

import io.combline.core.ComblineException;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A pattern of the form {@code schema.table}. It is split at its first dot, and {@code *} stands
 * for any text.
 */
public final class TablePattern {
  private final String text;
  private final Pattern schema;
  private final Pattern table;

  private TablePattern(String text, Pattern schema, Pattern table) {
    this.text = text;
    this.schema = schema;
    this.table = table;
  }

  public static TablePattern parse(String text) {
    int dot = text.indexOf('.');
    if (dot <= 0 || dot == text.length() - 1) {
      throw ComblineException.user(
          "Invalid table pattern '"
              + text
              + "': it needs a schema and a table.\nWrite it like shop.orders or shop.*");
    }
    return new TablePattern(text, glob(text.substring(0, dot)), glob(text.substring(dot + 1)));
  }

  /** Matches every table of one schema, whatever characters the schema's name has. */
  public static TablePattern allOf(String schema) {
    return new TablePattern(schema + ".*", Pattern.compile(Pattern.quote(schema)), glob("*"));
  }

  private static Pattern glob(String text) {
    return Pattern.compile(
        Arrays.stream(text.split("\\*+", -1)).map(Pattern::quote).collect(Collectors.joining(".*")),
        Pattern.DOTALL);
  }

  public boolean matches(TableName name) {
    return matchesSchema(name.schema()) && table.matcher(name.table()).matches();
  }

  /** Whether the pattern has no wildcard. */
  public boolean namesOneTable() {
    return !text.contains("*");
  }

  public boolean matchesSchema(String name) {
    return schema.matcher(name).matches();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TablePattern pattern
        && text.equals(pattern.text)
        && schema.pattern().equals(pattern.schema.pattern());
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
