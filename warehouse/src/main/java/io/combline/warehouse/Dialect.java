package io.combline.warehouse;

import io.combline.core.ComblineException;
import io.combline.core.model.ColumnType;
import io.combline.core.model.TimeText;
import io.combline.core.util.Digests;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a warehouse spells names and values. Templates know it as {@code $sql}. */
public enum Dialect {
  POSTGRESQL,
  GREENPLUM,
  VERTICA,
  SINGLESTORE,
  /** Never configured: it is what {@code singlestore} becomes on a MariaDB server. */
  MARIADB;

  /** PostgreSQL's limit, and the lowest. */
  private static final int MAX_NAME_BYTES = 63;

  private static final int HASH_LENGTH = 6;

  /** Every table has these, or has had them in some version. */
  private static final Set<String> POSTGRES_COLUMNS =
      Set.of("cmax", "cmin", "ctid", "gp_segment_id", "oid", "tableoid", "xmax", "xmin");

  /** As the config spells it. */
  public static Dialect named(String name) {
    return Stream.of(POSTGRESQL, GREENPLUM, VERTICA, SINGLESTORE)
        .filter(dialect -> dialect.toString().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                ComblineException.user(
                    "'"
                        + name
                        + "' is not a dialect.\nWrite postgresql, greenplum, vertica or singlestore."));
  }

  /** The dialect of the server that can stand in for the warehouse. */
  Dialect standIn() {
    return postgres() ? POSTGRESQL : mysql() ? MARIADB : this;
  }

  /** Only in these can a table be dropped or renamed within a transaction. */
  public boolean postgres() {
    return this == POSTGRESQL || this == GREENPLUM;
  }

  public boolean mysql() {
    return this == SINGLESTORE || this == MARIADB;
  }

  boolean hasSavepoints() {
    return this != SINGLESTORE;
  }

  public boolean gzip() {
    return this == VERTICA || this == SINGLESTORE;
  }

  /** Given its name in Hive, as are the next two. */
  String schemaName(String inHive) {
    boolean system =
        (postgres() && inHive.startsWith("pg_")) || (this == GREENPLUM && inHive.startsWith("gp_"));
    return fitted(system ? "_" + inHive : inHive, false);
  }

  static String tableName(String inHive) {
    return fitted(inHive, Ledger.reserves(inHive));
  }

  String columnName(String inHive) {
    return fitted(
        inHive,
        postgres() ? POSTGRES_COLUMNS.contains(inHive) : this == VERTICA && inHive.equals("epoch"));
  }

  private static String fitted(String name, boolean reserved) {
    if (!reserved && bytes(name) <= MAX_NAME_BYTES) {
      return name;
    }
    // A name that only starts like one of ours must not go on doing so.
    String stem = name.startsWith(Ledger.WORK_PREFIX) ? "_" + name : name;
    while (bytes(stem) >= MAX_NAME_BYTES - HASH_LENGTH) {
      stem = stem.substring(0, stem.length() - 1);
    }
    return stem + "_" + Digests.of(name).substring(0, HASH_LENGTH);
  }

  private static int bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8).length;
  }

  public String quote(String name) {
    String mark = mysql() ? "`" : "\"";
    return mark + name.replace(mark, mark + mark) + mark;
  }

  public List<String> quoted(List<Field> fields) {
    return fields.stream().map(field -> quote(field.name())).toList();
  }

  String qualified(String schema, String table) {
    return quote(schema) + "." + quote(table);
  }

  public String literal(String text) {
    return (mysql() ? "'" : "E'") + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }

  /** The constant for a result of {@link #value}. */
  String literal(Field field, @Nullable String value) {
    if (value == null) {
      return "NULL";
    }
    if (field.binary() && !postgres()) {
      return (mysql() ? "x'%s'" : "HEX_TO_BINARY('%s')").formatted(value);
    }
    return literal(value);
  }

  /** Whether a column takes this stored text. What it does not goes into its raw column. */
  boolean holds(ColumnType type, String text) {
    return switch (type.kind()) {
      case DATE, TIMESTAMP ->
          TimeText.isValid(text) && (this != SINGLESTORE || text.charAt(0) != '0');
      case DECIMAL -> !text.equals("NaN");
      case FLOAT, DOUBLE ->
          postgres() || !(text.equals("NaN") || text.endsWith("Infinity") || text.equals("-0.0"));
      case BIGINT -> this != VERTICA || !text.equals("-9223372036854775808");
      case STRING -> !postgres() || text.indexOf('\0') < 0;
      case BOOLEAN, TINYINT, SMALLINT, INT, BINARY -> true;
    };
  }

  /** What a field gets of its column's stored text, unescaped; null for NULL. */
  @Nullable String value(Field field, @Nullable String text) {
    if (text == null) {
      return null;
    }
    boolean held = holds(field.type(), text);
    if (field.raw()) {
      return held ? null : field.binary() ? hex(text.getBytes(StandardCharsets.UTF_8)) : text;
    }
    if (!held) {
      // It is zero to every sum and filter, and only its sign needs the raw column.
      return text.equals("-0.0") ? "0" : null;
    }
    return switch (field.type().kind()) {
      case BOOLEAN -> Boolean.parseBoolean(text) ? "1" : "0";
      // All its digits, since most warehouses parse a double first.
      case FLOAT -> Double.toString(Float.parseFloat(text));
      case BINARY -> hex(Base64.getDecoder().decode(text));
      default -> text;
    };
  }

  private String hex(byte[] bytes) {
    return hexPrefix() + HexFormat.of().formatHex(bytes);
  }

  String hexPrefix() {
    return postgres() ? "\\x" : mysql() ? "" : "0x";
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
