package io.combline.core.util;

import org.jspecify.annotations.Nullable;

/** Spells the fields of RFC 4180. */
public final class Csv {
  private Csv() {}

  /** NULL is written as an empty field, and an empty string as two quotes. */
  public static String field(@Nullable String text) {
    if (text == null) {
      return "";
    }
    // PostgreSQL's COPY takes a line with only these two characters for the end of the data.
    boolean plain = !text.isEmpty() && !text.equals("\\.");
    for (int at = 0; plain && at < text.length(); at++) {
      char found = text.charAt(at);
      plain = found != ',' && found != '"' && found != '\r' && found != '\n';
    }
    return plain ? text : '"' + text.replace("\"", "\"\"") + '"';
  }
}
