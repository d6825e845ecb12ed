package io.combline.warehouse;

import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column of a warehouse's table.
 *
 * @param raw whether it has the values that its column's own field cannot hold
 * @param type the source column's, also for a raw field
 */
public record Field(
    int columnId, boolean raw, boolean inKey, String name, ColumnType type, String sqlType) {
  private static final Pattern BOUND = Pattern.compile("VAR(?:CHAR|BINARY)\\((\\d+)\\)");

  /** Its name in a stage, which no rename touches. */
  public String staged() {
    return "c" + columnId + (raw ? "_raw" : "");
  }

  Field named(String changed) {
    return new Field(columnId, raw, inKey, changed, type, sqlType);
  }

  /** The raw form of text is its UTF-8. */
  public boolean binary() {
    return type.kind() == (raw ? Kind.STRING : Kind.BINARY);
  }

  public boolean text() {
    return sqlType.contains("TEXT") || sqlType.contains("VARCHAR");
  }

  public boolean time() {
    return !raw && (type.kind() == Kind.DATE || type.kind() == Kind.TIMESTAMP);
  }

  public boolean floating() {
    return !raw && (type.kind() == Kind.FLOAT || type.kind() == Kind.DOUBLE);
  }

  /** Zero if only the server knows its limit. */
  public int maxBytes() {
    Matcher bound = BOUND.matcher(sqlType);
    return bound.find() ? Integer.parseInt(bound.group(1)) : 0;
  }
}
