package io.combline.extractor.mysql.event;

import java.util.List;

/**
 * A column as a TABLE_MAP event describes it.
 *
 * @param length depends on the type. It is the most bytes of a string, the size of a BLOB's length
 *     field, the size of an ENUM or SET, the bits of a BIT, the precision of a DECIMAL, or a time's
 *     digits after the second.
 * @param collation the collation's id, or 0
 * @param labels the labels of an ENUM or SET, in its character set
 */
public record LoggedColumn(
    String name,
    FieldType type,
    int length,
    int scale,
    boolean unsigned,
    boolean nullable,
    int collation,
    List<byte[]> labels) {
  /**
   * Returns the size of the length field before each value, or 0 if all values are equally long.
   */
  public int lengthBytes() {
    return switch (type) {
      case CHAR, VARCHAR, COMPRESSED_VARCHAR -> length > 255 ? 2 : 1;
      case BLOB, COMPRESSED_BLOB, JSON, GEOMETRY, VECTOR -> length;
      default -> 0;
    };
  }

  /** Returns the size of each value, if all are equally long. */
  public int valueBytes() {
    int fractionBytes = (length + 1) / 2;
    return switch (type) {
      case TINY, YEAR -> 1;
      case SHORT -> 2;
      case INT24, DATE, OLD_TIME -> 3;
      case LONG, FLOAT, OLD_TIMESTAMP -> 4;
      case LONGLONG, DOUBLE, OLD_DATETIME -> 8;
      case TIME -> 3 + fractionBytes;
      case TIMESTAMP -> 4 + fractionBytes;
      case DATETIME -> 5 + fractionBytes;
      case BIT -> (length + 7) / 8;
      case ENUM, SET -> length;
      case DECIMAL -> decimalBytes(length - scale) + decimalBytes(scale);
      default -> 0;
    };
  }

  /** Each nine digits take four bytes, and the remaining digits take one byte for every two. */
  public static int decimalBytes(int digits) {
    return digits / 9 * 4 + (digits % 9 + 1) / 2;
  }
}
