package io.combline.extractor.mysql.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/** Writes values as literals that need no escapes, and that no setting of a session changes. */
public final class SqlLiterals {
  private SqlLiterals() {}

  public static String bytes(byte[] bytes) {
    return "X'" + HexFormat.of().formatHex(bytes) + "'";
  }

  public static String text(String text) {
    return "_utf8mb4 " + bytes(text.getBytes(UTF_8));
  }

  /** The server takes a number without an exponent for a DECIMAL. */
  public static String float64(double value) {
    String digits = Double.toString(value);
    return digits.contains("E") ? digits : digits + "E0";
  }
}
