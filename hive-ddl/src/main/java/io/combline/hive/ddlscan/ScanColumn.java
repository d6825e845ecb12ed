package io.combline.hive.ddlscan;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A column as templates see it. */
public final class ScanColumn {
  private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\(\\d+,\\d+\\)");

  /** 65 digits, a sign and a point. */
  private static final int LONGEST_DECIMAL = 67;

  private final Column source;
  private String name;

  public ScanColumn(Column source, String name) {
    this.source = source;
    this.name = name;
  }

  Column source() {
    return source;
  }

  public String getName() {
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }

  /** Returns the type's code in {@link java.sql.Types}. */
  public int getType() {
    return SourceTypeText.jdbcCode(source.sourceType());
  }

  public String getTypeDescription() {
    return source.sourceType().toUpperCase(Locale.ROOT);
  }

  public long getLength() {
    return SourceTypeText.length(source.sourceType());
  }

  public boolean isSigned() {
    return SourceTypeText.signed(source.sourceType());
  }

  public boolean isNotNull() {
    return !source.nullable();
  }

  /** Returns the type that the column has in Hive. */
  public String getHiveType() {
    return source.type().toString();
  }

  /** As {@link #getHiveType}, but warehouses hold MySQL's widest decimals as numbers. */
  public String getWarehouseType() {
    Matcher decimal = DECIMAL.matcher(getTypeDescription());
    return source.type().kind() == ColumnType.Kind.STRING && decimal.lookingAt()
        ? decimal.group()
        : getHiveType();
  }

  /** The most bytes in a STRING's UTF-8, or in a BINARY; zero if there is no limit. */
  public long getMaxBytes() {
    if (source.type().kind() == ColumnType.Kind.BINARY) {
      return getLength();
    }
    return switch (SourceTypeText.name(source.sourceType())) {
      case "time" -> "-838:59:59.000000".length();
      case "decimal" -> LONGEST_DECIMAL;
      case "uuid" -> new UUID(0, 0).toString().length();
      default -> 4 * getLength();
    };
  }

  public String getComment() {
    return source.comment();
  }
}
