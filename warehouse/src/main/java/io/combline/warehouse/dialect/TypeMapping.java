package io.combline.warehouse.dialect;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.RawValue;
import io.combline.core.model.SourceTypeLimits;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedValues;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetColumnType;
import io.combline.warehouse.model.TargetTableSchema;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which type a source's column gets in a warehouse, and which values that type holds. */
public interface TypeMapping extends SqlSyntax {
  /**
   * Returns the warehouse's type. The templates of {@code ddlscan} must give the same.
   *
   * @param type may be a DECIMAL with more digits than Hive's
   * @param maxBytes the size of the longest STRING or BINARY value, or zero if there is no limit
   */
  TargetColumnType sqlType(ColumnType type, long maxBytes, boolean inKey);

  /**
   * Whether a column of the right type holds this value. If not, its raw column takes the value.
   */
  default boolean holds(Object value) {
    if (value instanceof Float || value instanceof Double) {
      double number = ((Number) value).doubleValue();
      return Double.isFinite(number) && !isNegativeZero(value);
    }
    return !(value instanceof RawValue);
  }

  /** Returns what goes before the hexadecimal digits of a binary value. */
  String hexPrefix();

  default String hex(byte[] bytes) {
    return hexPrefix() + HexFormat.of().formatHex(bytes);
  }

  /**
   * Returns the columns that a table should have.
   *
   * @param rawColumnIds the ids of the source's columns that need a raw column
   */
  default TargetTableSchema tableSchema(
      TableSchema source, PublishedName names, Set<Integer> rawColumnIds) {
    Map<TargetColumn, TargetColumnType> columns = new LinkedHashMap<>();
    Map<TargetColumn, TargetColumnType> rawColumns = new LinkedHashMap<>();
    for (Column column : source.columns()) {
      String name = Objects.requireNonNull(names.columns().get(column.name()));
      boolean inKey = source.key().contains(column.id());
      // A hash has 64 digits, whatever the type of the value that was hashed.
      TargetColumnType type =
          declaredType(
              column.type(),
              column.hashKey().isPresent() ? "char(64)" : SourceTypeLimits.declaration(column),
              inKey);
      columns.put(
          new TargetColumn(
              column.id(), false, inKey, columnName(name), column.type(), type.declaration()),
          type);
      if (rawColumnIds.contains(column.id())) {
        Kind rawKind = column.type().kind() == Kind.STRING ? Kind.BINARY : Kind.STRING;
        TargetColumnType rawType = declaredType(ColumnType.of(rawKind), "varchar(64)", false);
        rawColumns.put(
            new TargetColumn(
                column.id(),
                true,
                inKey,
                rawColumnName(name),
                column.type(),
                rawType.declaration()),
            rawType);
      }
    }
    columns.putAll(rawColumns);
    return new TargetTableSchema(source, columns);
  }

  private TargetColumnType declaredType(ColumnType type, String declared, boolean inKey) {
    return sqlType(
        SourceTypeLimits.wideDecimal(type, declared).orElse(type),
        SourceTypeLimits.maxBytes(type, declared),
        inKey);
  }

  /** Returns the name of a column's raw column, given the column's published name. */
  default String rawColumnName(String published) {
    return columnName(published + NameRule.RAW_SUFFIX);
  }

  /** Returns the unescaped text that a column gets for a value of the source, or null for NULL. */
  default @Nullable String text(TargetColumn column, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    boolean held = holds(value);
    if (column.raw()) {
      return held ? null : rawText(column, value);
    }
    if (!held) {
      // Negative zero is zero to every sum and filter, and only its sign needs the raw column.
      return isNegativeZero(value) ? "0" : null;
    }
    if (value instanceof Boolean flag) {
      return flag ? "1" : "0";
    }
    if (value instanceof Float number) {
      // Most warehouses parse a double first, so the float needs all the digits of one.
      return Double.toString(number.doubleValue());
    }
    return value instanceof BinaryValue bytes ? hex(bytes.array()) : TypedValues.text(value);
  }

  private String rawText(TargetColumn column, Object value) {
    String text = TypedValues.text(value);
    return column.isBinary() ? hex(text.getBytes(StandardCharsets.UTF_8)) : text;
  }

  /** Returns the constant that a column gets for a value of the source. */
  default String constant(TargetColumn column, @Nullable Object value) {
    String text = text(column, value);
    if (text == null) {
      return "NULL";
    }
    return column.isBinary() ? binaryLiteral(text) : literal(text);
  }

  private static boolean isNegativeZero(Object value) {
    return value.equals(-0.0) || value.equals(-0.0f);
  }
}
