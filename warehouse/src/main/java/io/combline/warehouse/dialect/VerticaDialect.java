package io.combline.warehouse.dialect;

import io.combline.core.model.ColumnType;
import io.combline.warehouse.driver.VerticaDriver;
import io.combline.warehouse.driver.WarehouseDriver;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetColumnType;
import io.combline.warehouse.model.TargetNames;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.model.WarehouseSettings;
import io.combline.warehouse.sql.SqlLists;
import io.combline.warehouse.sql.SqlQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Vertica. A table is sorted and segmented by its key. None of this has run on a server. */
public final class VerticaDialect implements WarehouseDialect {
  /**
   * A wider column must be LONG. It then cannot be sorted by, and a query takes memory for its
   * whole width.
   */
  private static final int MAX_SHORT_BYTES = 65_000;

  private static final int MAX_LONG_BYTES = 1 << 20;

  @Override
  public String name() {
    return "vertica";
  }

  @Override
  public WarehouseDriver driver(WarehouseSettings settings) {
    return new VerticaDriver(settings);
  }

  /** Every table has a hidden column called {@code epoch}. */
  @Override
  public String columnName(String published) {
    return TargetNames.fitted(published, published.equals("epoch"));
  }

  @Override
  public String binaryLiteral(String hex) {
    return "HEX_TO_BINARY('" + hex + "')";
  }

  @Override
  public String asText(TargetColumn column, String value) {
    return column.isBinary() ? "TO_HEX(" + value + "::VARBINARY(500))" : value + "::VARCHAR(1000)";
  }

  @Override
  public TargetColumnType sqlType(ColumnType type, long maxBytes, boolean inKey) {
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT -> TargetColumnType.of("INT");
      case FLOAT, DOUBLE -> TargetColumnType.of("DOUBLE PRECISION");
      case DECIMAL -> TargetColumnType.of("NUMERIC(" + type.precision() + "," + type.scale() + ")");
      case STRING -> varying(true, maxBytes, inKey);
      case BINARY -> varying(false, maxBytes, inKey);
      case BOOLEAN, DATE, TIMESTAMP -> TargetColumnType.of(type.toString());
    };
  }

  private static TargetColumnType varying(boolean isText, long maxBytes, boolean inKey) {
    long wanted = maxBytes == 0 ? Long.MAX_VALUE : maxBytes;
    boolean isLong = !inKey && wanted > MAX_SHORT_BYTES;
    int size = (int) Math.min(wanted, isLong ? MAX_LONG_BYTES : MAX_SHORT_BYTES);
    String name = (isLong ? "LONG " : "") + (isText ? "VARCHAR" : "VARBINARY");
    String warning = size < wanted ? " /* WARN: the source may hold longer values */" : "";
    return new TargetColumnType(name + "(" + size + ")" + warning, isText, size);
  }

  /** Vertica's INT lacks the lowest 64-bit value. */
  @Override
  public boolean holds(Object value) {
    return !value.equals(Long.MIN_VALUE) && WarehouseDialect.super.holds(value);
  }

  @Override
  public String hexPrefix() {
    return "0x";
  }

  @Override
  public String bulkLoad(
      String table,
      List<String> header,
      TargetTableSchema schema,
      Function<TargetColumn, String> nameInTable) {
    List<String> entries = new ArrayList<>(header);
    for (TargetColumn column : schema.columns()) {
      String name = nameInTable.apply(column);
      TargetColumnType type = schema.typeOf(column);
      if (type.isText()) {
        // The text is read into a filler, from which the column takes all but the prefix.
        String filler = quote("text " + column.changeName());
        int width = type.maxBytes() + 1;
        entries.add(
            filler
                + " FILLER "
                + (width > MAX_SHORT_BYTES ? "LONG " : "")
                + "VARCHAR("
                + width
                + ")");
        entries.add(name + " AS SUBSTR(" + filler + ", 2)");
      } else {
        entries.add(column.isBinary() ? name + " FORMAT 'hex'" : name);
      }
    }
    return "COPY %s (%s) FROM STDIN DELIMITER E'\\t' ENFORCELENGTH ABORT ON ERROR NO COMMIT"
        .formatted(table, String.join(", ", entries));
  }

  @Override
  public String nullMarker() {
    return "";
  }

  /** An empty value is NULL, so empty text needs a character before it. */
  @Override
  public String textPrefix() {
    return "=";
  }

  /** Vertica takes whatever follows a backslash as itself. */
  @Override
  public char escape(char special) {
    return special;
  }

  @Override
  public List<String> createBookkeepingTables(String schema) {
    return BookkeepingDdl.statements(
        quote(schema), "LONG VARCHAR(" + MAX_LONG_BYTES + ")", instantType(), "");
  }

  @Override
  public SqlQuery listTables(String pattern) {
    return SqlQuery.fromTemplate("vertica/list-tables", pattern, pattern);
  }

  @Override
  public String tableOptions(TargetTableSchema schema) {
    return schema.hasKey()
        ? " ORDER BY %s SEGMENTED BY HASH(%1$s) ALL NODES".formatted(columnList(schema.key()))
        : "";
  }

  @Override
  public String createTableLike(String table, String model) {
    return WarehouseDialect.super.createTableLike(table, model) + " INCLUDING PROJECTIONS";
  }

  @Override
  public String dropColumn(String table, String name) {
    return WarehouseDialect.super.dropColumn(table, name) + " CASCADE";
  }

  /**
   * Vertica sorts and segments a table without a key by columns of its choice, which it then cannot
   * drop.
   */
  @Override
  public boolean canDropColumns(TargetTableSchema schema) {
    return schema.hasKey();
  }

  @Override
  public List<String> swapTables(String schema, String name, String replacement, String freeName) {
    return List.of(
        "ALTER TABLE %s, %s RENAME TO %s, %s"
            .formatted(
                qualified(schema, name),
                qualified(schema, replacement),
                quote(freeName),
                quote(name)),
        "DROP TABLE " + qualified(schema, freeName));
  }

  @Override
  public SqlQuery hasAccessPolicy(String schema, String name) {
    return SqlQuery.of(
        "SELECT TRUE FROM v_catalog.access_policy WHERE LOWER(table_name) = LOWER(?)",
        schema + "." + name);
  }

  @Override
  public String createTemporaryTable(String name, String definitions, TargetTableSchema schema) {
    return "CREATE LOCAL TEMPORARY TABLE "
        + name
        + " ("
        + definitions
        + ") ON COMMIT PRESERVE ROWS";
  }

  @Override
  public String sameRow(ChangeJoin join) {
    String columns = SqlLists.and(join.schema().identity(), join::equal);
    return join.schema().hasPlainKey()
        ? columns
        : "HASH(" + join.tableIdentity() + ") = HASH(" + join.changeIdentity() + ") AND " + columns;
  }

  @Override
  public String deleteRows(ChangeJoin aliased) {
    ChangeJoin join = aliased.forDelete();
    return "DELETE FROM %s WHERE EXISTS (SELECT 1 FROM %s WHERE %s AND %s)"
        .formatted(join.table(), join.aliasedChanges(), join.removesRow(), sameRow(join));
  }
}
