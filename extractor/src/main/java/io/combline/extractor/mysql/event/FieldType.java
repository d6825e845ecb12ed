package io.combline.extractor.mysql.event;

import java.util.Arrays;
import java.util.Optional;

/** How a column's values are laid out in the log, with the codes that stand for it. */
public enum FieldType {
  TINY(1),
  SHORT(2),
  LONG(3),
  FLOAT(4),
  DOUBLE(5),
  OLD_TIMESTAMP(7),
  LONGLONG(8),
  INT24(9),
  DATE(10),
  OLD_TIME(11),
  OLD_DATETIME(12),
  YEAR(13),
  VARCHAR(15),
  BIT(16),
  TIMESTAMP(17),
  DATETIME(18),
  TIME(19),
  COMPRESSED_BLOB(140),
  COMPRESSED_VARCHAR(141),
  VECTOR(242),
  JSON(245),
  DECIMAL(246),
  ENUM(247),
  SET(248),
  BLOB(252),
  CHAR(254),
  GEOMETRY(255);

  private final int code;

  FieldType(int code) {
    this.code = code;
  }

  static Optional<FieldType> of(int code) {
    return Arrays.stream(values()).filter(type -> type.code == code).findFirst();
  }

  boolean hasSign(boolean signedYears) {
    return switch (this) {
      case TINY, SHORT, INT24, LONG, LONGLONG, FLOAT, DOUBLE, DECIMAL -> true;
      case YEAR -> signedYears;
      default -> false;
    };
  }

  /**
   * Returns whether a column of this type has an entry in TABLE_MAP's list of character sets. ENUM
   * and SET have a list of their own.
   */
  boolean hasCharset(boolean mariaDb) {
    return switch (this) {
      case CHAR, VARCHAR, BLOB, COMPRESSED_VARCHAR, COMPRESSED_BLOB, VECTOR -> true;
      case GEOMETRY -> mariaDb;
      default -> false;
    };
  }
}
