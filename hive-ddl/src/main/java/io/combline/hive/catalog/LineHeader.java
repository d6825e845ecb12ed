package io.combline.hive.catalog;

import io.combline.core.model.ColumnType;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableDeclaration;
import java.util.List;

/** The columns that come before the values in a line of a staging file or a history. */
public final class LineHeader {
  public static final List<String> NAMES = List.of("op", "seqno", "row_id");

  public static final ColumnType NUMBER = ColumnType.of(ColumnType.Kind.BIGINT);

  public static final TableDeclaration.DeclaredColumn OP =
      column(
          "op",
          ColumnType.of(ColumnType.Kind.STRING),
          "I, D, U with the columns that it sets, or T where all rows are replaced");
  public static final TableDeclaration.DeclaredColumn SEQNO =
      column("seqno", NUMBER, "The transaction");
  public static final TableDeclaration.DeclaredColumn ROW_ID =
      column("row_id", NUMBER, "The order within it; 0 for a copied row");
  public static final TableDeclaration.DeclaredColumn COMMIT_TIME =
      column("commit_time", ColumnType.of(ColumnType.Kind.TIMESTAMP), "In UTC");

  private LineHeader() {}

  public static TableDeclaration.DeclaredColumn column(
      String name, ColumnType type, String comment) {
    return new TableDeclaration.DeclaredColumn(new StoredField(0, false, name, type), comment);
  }
}
