package io.combline.hive;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Table schemas from short text. */
public final class Schemas {
  private Schemas() {}

  /**
   * A table of the schema {@code shop}.
   *
   * @param columns each {@code [*]name TYPE [#id] [=fill]}; a star marks the key, and the id is the
   *     position unless given
   */
  public static TableSchema of(String table, String... columns) {
    List<Column> all = new ArrayList<>();
    List<Integer> key = new ArrayList<>();
    for (String text : columns) {
      String[] declarationAndFill = text.split(" =", 2);
      String[] words = declarationAndFill[0].split(" ");
      int id = words.length > 2 ? Integer.parseInt(words[2].substring(1)) : all.size() + 1;
      String fill = declarationAndFill.length > 1 ? declarationAndFill[1] : null;
      if (words[0].startsWith("*")) {
        key.add(id);
      }
      all.add(
          new Column(
              id, words[0].replace("*", ""), words[1], type(words[1]), true, "", fill, Map.of()));
    }
    return of(new TableName("shop", table), "", all, key);
  }

  public static TableSchema of(
      TableName name, String comment, List<Column> columns, List<Integer> key) {
    return new TableSchema(
        name, comment, columns, key, List.of(), List.of(), columns.size(), false, Map.of());
  }

  private static ColumnType type(String text) {
    String[] words = text.split("[(,)]");
    return words.length == 1
        ? ColumnType.of(ColumnType.Kind.valueOf(text))
        : ColumnType.decimal(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
  }
}
