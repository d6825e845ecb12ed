package io.combline.core.model;

import io.combline.core.model.ColumnType.Kind;

/** How a version's parts hold dates and times. Staging files and histories always have text. */
public enum TimeEncoding {
  /** Both are text, which every engine reads exactly, but slowly. */
  TEXT,

  /**
   * A timestamp is Parquet's own, in microseconds and without a zone, which Hive 3 cannot read. A
   * date is an INT of days since 1970, since the calendar of Parquet's DATE depends on settings.
   */
  MICROS;

  /** Returns the type that a part has for a column of this type. */
  public ColumnType stored(ColumnType type) {
    if (this == TEXT) {
      return type.isTime() ? ColumnType.of(Kind.STRING) : type;
    }
    return type.kind() == Kind.DATE ? ColumnType.of(Kind.INT) : type;
  }

  /** Returns TEXT for a table without dates and times, so that it is never rewritten for them. */
  public TimeEncoding narrowedTo(TableSchema schema) {
    return schema.columns().stream().anyMatch(column -> column.type().isTime()) ? this : TEXT;
  }
}
