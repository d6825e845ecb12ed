package io.combline.hive.session;

import java.util.ArrayList;
import java.util.List;

/** Cuts HiveQL text into statements. */
public final class HiveScript {
  private HiveScript() {}

  /**
   * Splits at each {@code ;} outside quotes and comments, and removes all comments but optimizer
   * hints.
   */
  public static List<String> split(String script) {
    List<String> statements = new ArrayList<>();
    StringBuilder statement = new StringBuilder();
    int at = script.startsWith("\uFEFF") ? 1 : 0;
    while (at < script.length()) {
      char first = script.charAt(at);
      int end = at + 1;
      if (first == ';') {
        statements.add(statement.toString());
        statement.setLength(0);
      } else if (script.startsWith("--", at)) {
        int lineEnd = script.indexOf('\n', at);
        end = lineEnd < 0 ? script.length() : lineEnd;
      } else if (script.startsWith("/*", at) && script.indexOf("*/", at + 2) >= 0) {
        end = script.indexOf("*/", at + 2) + 2;
        statement.append(script.startsWith("/*+", at) ? script.substring(at, end) : " ");
      } else {
        if (first == '\'' || first == '"' || first == '`') {
          end = endOfQuoted(script, at);
        }
        statement.append(script, at, end);
      }
      at = end;
    }
    statements.add(statement.toString());
    return statements.stream().map(String::strip).filter(text -> !text.isEmpty()).toList();
  }

  private static int endOfQuoted(String script, int start) {
    char quote = script.charAt(start);
    int at = start + 1;
    while (at < script.length() && script.charAt(at) != quote) {
      at += script.charAt(at) == '\\' && quote != '`' ? 2 : 1;
    }
    return Math.min(at + 1, script.length());
  }
}
