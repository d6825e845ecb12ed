package io.combline.core.model;

import io.combline.core.model.ColumnType.Kind;

/** How a version's parts hold dates and times. Staging files and histories always have text. */
public enum TimeEncoding {
  /** Both are text, which every engine reads exactly, but slowly. */
  TEXT,

  /**
   * A date is an INT of days since 1970, and a timestamp is text. Parquet's own DATE will not do,
   * since Hive 3 and Hive 4 write it in different calendars.
   */
  DAYS,

  /**
   * A date is as in {@link #DAYS}, and a timestamp is Parquet's own, in microseconds and without a
   * zone. Hive 3 can neither read nor write that.
   */
  MICROS;

  /** Returns the type that a part has for a column of this type. */
  public ColumnType stored(ColumnType type) {
    return switch (type.kind()) {
      case DATE -> ColumnType.of(this == TEXT ? Kind.STRING : Kind.INT);
      case TIMESTAMP -> this == MICROS ? type : ColumnType.of(Kind.STRING);
      default -> type;
    };
  }

  /**
   * Returns the first encoding that stores a table as this one does. A table is then not rewritten
   * for a type that it lacks.
   */
  public TimeEncoding narrowedTo(TableSchema schema) {
    if (this == MICROS && has(schema, Kind.TIMESTAMP)) {
      return MICROS;
    }
    return this != TEXT && has(schema, Kind.DATE) ? DAYS : TEXT;
  }

  private static boolean has(TableSchema schema, Kind kind) {
    return schema.columns().stream().anyMatch(column -> column.type().kind() == kind);
  }
}
