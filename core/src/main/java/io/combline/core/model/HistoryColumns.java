package io.combline.core.model;

import java.util.List;

/** Prepares the columns in which the lines of all of a history's versions are compared. */
public final class HistoryColumns {
  private HistoryColumns() {}

  /**
   * Returns an epoch's schema, in which each column has the fill with which it was added. A later
   * copy does not know that fill, and the older rows would then all seem to differ from its own.
   */
  public static TableSchema of(History history, HistoryEpoch epoch) {
    TableSchema schema = epoch.requireSchema();
    List<Column> columns =
        schema.columns().stream().map(column -> withFirstFill(history, column)).toList();
    return schema.reshaped(columns, schema.key());
  }

  private static Column withFirstFill(History history, Column column) {
    Column first =
        history.stored().versions().stream()
            .map(SchemaVersion::schema)
            .filter(schema -> schema.has(column.id()))
            .findFirst()
            .map(schema -> schema.column(column.id()))
            .orElse(column);
    Object fill = ValueConversion.convert(first.fillValue(), first.type(), column.type());
    boolean fits =
        !(fill instanceof RawValue) || (first.hasRawFill() && column.type().mayNeedRaw());
    return new Column(
        column.id(),
        column.name(),
        column.sourceType(),
        column.type(),
        column.nullable(),
        column.comment(),
        fill != null && fits ? TypedValues.text(fill) : null,
        column.attributes());
  }
}
