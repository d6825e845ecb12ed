package io.combline.core.model;

/**
 * The type that a column has in the copy. Only a DECIMAL has a precision and a scale.
 *
 * @param withNaN whether it is a DECIMAL whose values in the source may also be NaN
 */
public record ColumnType(Kind kind, int precision, int scale, boolean withNaN) {
  public static final int MAX_PRECISION = 38;

  private static final int LONG_DIGITS = 18;

  /** The kinds of types, which have the same names in Hive. */
  public enum Kind {
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    DECIMAL,
    FLOAT,
    DOUBLE,
    DATE,
    TIMESTAMP,
    STRING,
    BINARY
  }

  public static ColumnType of(Kind kind) {
    return new ColumnType(kind, 0, 0, false);
  }

  /** Returns the smallest type that holds every integer of that many bits. */
  public static ColumnType integer(int bits, boolean signed) {
    int needed = signed ? bits : bits + 1;
    if (needed > Long.SIZE) {
      return decimal(20, 0);
    }
    if (needed > Integer.SIZE) {
      return of(Kind.BIGINT);
    }
    if (needed > Short.SIZE) {
      return of(Kind.INT);
    }
    return of(needed > Byte.SIZE ? Kind.SMALLINT : Kind.TINYINT);
  }

  /** Returns a DECIMAL, or STRING if there are more digits than Hive can hold. */
  public static ColumnType decimal(int precision, int scale) {
    return precision > MAX_PRECISION
        ? of(Kind.STRING)
        : new ColumnType(Kind.DECIMAL, precision, scale, false);
  }

  /** Chooses a type as {@link #decimal} does, for a source whose decimals may be NaN. */
  public static ColumnType decimalOrNaN(int precision, int scale) {
    return precision > MAX_PRECISION
        ? of(Kind.STRING)
        : new ColumnType(Kind.DECIMAL, precision, scale, true);
  }

  /** Whether it is an integer or a decimal. */
  public boolean isExactNumber() {
    return switch (kind) {
      case TINYINT, SMALLINT, INT, BIGINT, DECIMAL -> true;
      case BOOLEAN, FLOAT, DOUBLE, DATE, TIMESTAMP, STRING, BINARY -> false;
    };
  }

  /** Whether it is a DECIMAL whose digits always fit a long. */
  public boolean fitsLong() {
    return kind == Kind.DECIMAL && precision <= LONG_DIGITS;
  }

  public boolean isTime() {
    return kind == Kind.DATE || kind == Kind.TIMESTAMP;
  }

  /** Whether sources have values of this type that Hive cannot hold, such as a zero date. */
  public boolean mayNeedRaw() {
    return isTime() || withNaN;
  }

  /** Returns the type as HiveQL spells it. */
  @Override
  public String toString() {
    return kind == Kind.DECIMAL ? "DECIMAL(" + precision + "," + scale + ")" : kind.name();
  }
}
