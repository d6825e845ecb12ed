package io.combline.hive.ddlscan;

import io.combline.core.model.Column;
import io.combline.core.model.SourceTypeLimits;
import java.util.Locale;

/** A column as templates see it. */
public final class ScanColumn {
  private final Column source;
  private String name;

  ScanColumn(Column source, String name) {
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
    return SourceTypeLimits.length(SourceTypeLimits.declaration(source));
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

  /** Returns the Hive type, except that warehouses hold MySQL's widest decimals as numbers. */
  public String getWarehouseType() {
    return SourceTypeLimits.wideDecimal(source.type(), source.sourceType())
        .orElse(source.type())
        .toString();
  }

  /** Returns the most bytes in a STRING's UTF-8 or in a BINARY, or zero if there is no limit. */
  public long getMaxBytes() {
    return SourceTypeLimits.maxBytes(source.type(), SourceTypeLimits.declaration(source));
  }

  public String getComment() {
    return source.comment();
  }
}
