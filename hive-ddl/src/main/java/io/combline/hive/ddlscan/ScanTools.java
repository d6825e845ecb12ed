package io.combline.hive.ddlscan;

import io.combline.core.ComblineException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Options and quoting for one scan. The bundled templates know it as {@code $scan}. */
public final class ScanTools {
  private final Map<String, String> options;
  private final Map<String, ScanTable> claimed = new HashMap<>();

  ScanTools(Map<String, String> options) {
    this.options = options;
  }

  public String option(String name, String otherwise) {
    return options.getOrDefault(name, otherwise);
  }

  public boolean flag(String name) {
    String value = option(name, "false");
    if (!value.matches("(?i)true|false")) {
      throw ComblineException.user(
          "Invalid -opt %s %s.\nWrite true or false.".formatted(name, value));
    }
    return Boolean.parseBoolean(value);
  }

  /** Returns text that can stand in a SQL comment of either kind without ending or nesting it. */
  public String remark(String text) {
    return text.replaceAll("[\\p{Cntrl}\\v]", " ").replace("*/", "* /").replace("/*", "/ *");
  }

  /** Puts a name between the dialect's quotation marks. */
  public String quoted(String name, String mark) {
    return mark + name.replace(mark, mark + mark) + mark;
  }

  /**
   * Returns a table's quoted name in a warehouse. It throws if another table has that name in any
   * letter case.
   */
  public String claim(ScanTable table, String schema, String name, String mark) {
    String qualified = quoted(schema, mark) + "." + quoted(name, mark);
    ScanTable other = claimed.put(qualified.toLowerCase(Locale.ROOT), table);
    if (other != null) {
      throw ComblineException.user(
          "Cannot declare both %s and %s as %s.\nGive one of them another name with -rename."
              .formatted(other, table, qualified));
    }
    return qualified;
  }
}
