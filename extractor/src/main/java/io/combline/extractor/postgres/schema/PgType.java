package io.combline.extractor.postgres.schema;

import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.postgres.server.TextConverter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A column's type, with any domains resolved.
 *
 * @param base the id of the underlying type that is not a domain
 * @param definition changes whenever stored values may print differently, as when an enum's label
 *     is renamed. It ends with the catalog rows of the {@code labels}
 * @param moneyFormat a sample amount as the server prints it, or "" unless the type is money
 */
public record PgType(
    long base, int modifier, String definition, String moneyFormat, EnumLabels labels) {
  private static final long FIRST_USER_OID = 16_384;
  private static final int BOOL = 16;
  private static final int BYTEA = 17;
  private static final int INT8 = 20;
  private static final int INT2 = 21;
  private static final int INT4 = 23;
  private static final int TEXT = 25;
  private static final int FLOAT4 = 700;
  private static final int FLOAT8 = 701;
  private static final int MONEY = 790;
  private static final int MONEY_ARRAY = 791;
  private static final int VARCHAR = 1043;
  private static final int DATE = 1082;
  private static final int TIMESTAMP = 1114;
  private static final int TIMESTAMPTZ = 1184;
  private static final int NUMERIC = 1700;

  /** Lists user-defined types, together with the types that they are made of. */
  private static final String DEFINED =
      """
      WITH RECURSIVE used(root, part) AS (
        SELECT id, id FROM unnest(%s) id
        UNION
        SELECT root, inside FROM used JOIN pg_type t ON t.oid = part, LATERAL (
          SELECT typbasetype UNION ALL SELECT typelem
          UNION ALL SELECT rngsubtype FROM pg_range WHERE part IN (rngtypid, rngmultitypid)
          UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0) made(inside)
        WHERE inside >= %d)
      SELECT root, part, typbasetype, typtypmod, typtype, typelem <> 0 AND typtype = 'b' AS is_array,
        concat((SELECT string_agg(e.oid || ':' || e.xmin, ',' ORDER BY e.oid) FROM pg_enum e WHERE enumtypid = part),
          (SELECT string_agg(a.xmin::text, ',' ORDER BY attnum) FROM pg_attribute a WHERE attrelid = typrelid AND attnum > 0)) AS rows
      FROM used JOIN pg_type t ON t.oid = part ORDER BY root, part
      """;

  private static final String LABELS =
      "SELECT enumtypid, "
          + TextConverter.unconverted("enumlabel::text")
          + " AS label, oid || ':' || xmin AS entry FROM pg_enum WHERE enumtypid = ANY (%s)";

  /** Resolves the types of some columns. */
  static final class Resolver {
    private final Map<Long, SqlSession.Row> types = new HashMap<>();
    private final Map<Long, String> definitions = new HashMap<>();
    private final Map<Long, List<SqlSession.Row>> parts = new HashMap<>();
    private final Map<Long, Map<String, String>> labels = new HashMap<>();
    private final String money;

    Resolver(SqlSession session, TextConverter text, Stream<Long> oids) throws SQLException {
      money = session.value("(-1234.5)::money::text");
      List<Long> defined = oids.filter(oid -> oid >= FIRST_USER_OID).distinct().toList();
      if (!defined.isEmpty()) {
        for (SqlSession.Row row :
            session.query(DEFINED.formatted(SqlSession.oids(defined), FIRST_USER_OID))) {
          types.put(row.number("part"), row);
          definitions.merge(row.number("root"), row.text("rows"), (a, b) -> a + ";" + b);
          parts.computeIfAbsent(row.number("root"), unused -> new ArrayList<>()).add(row);
        }
      }
      if (types.values().stream().anyMatch(type -> type.text("typtype").equals("e"))) {
        for (SqlSession.Row row :
            session.query(LABELS.formatted(SqlSession.oids(types.keySet())))) {
          labels
              .computeIfAbsent(row.number("enumtypid"), unused -> new HashMap<>())
              .put(text.readable(row, "label"), row.text("entry"));
        }
      }
    }

    /** Finds the labels of a type that is made only of an enum, domains and at most one array. */
    private EnumLabels labels(long oid) {
      List<SqlSession.Row> all = parts.getOrDefault(oid, List.of());
      long arrays = all.stream().filter(part -> part.is("is_array")).count();
      List<SqlSession.Row> rest =
          all.stream()
              .filter(part -> !part.is("is_array") && !part.text("typtype").equals("d"))
              .toList();
      return arrays <= 1 && rest.size() == 1
          ? new EnumLabels(arrays == 1, labels.getOrDefault(rest.get(0).number("part"), Map.of()))
          : EnumLabels.NONE;
    }

    PgType resolve(long oid, int modifier) {
      long base = oid;
      int baseModifier = modifier;
      for (SqlSession.Row type = types.get(base);
          type != null && type.number("typbasetype") != 0;
          type = types.get(base)) {
        base = type.number("typbasetype");
        baseModifier = (int) type.number("typtypmod");
      }
      EnumLabels found = labels(oid);
      String digest =
          definitions.containsKey(oid) ? SourceCatalog.digest(definitions.get(oid)) : "";
      return new PgType(
          base,
          baseModifier,
          Stream.concat(Stream.of(digest), found.rows().values().stream().sorted())
              .collect(Collectors.joining(" ")),
          base == MONEY || base == MONEY_ARRAY ? money : "",
          found);
    }
  }

  /** Returns the catalog rows of the labels that a {@link #definition} lists. */
  public static Set<String> labelRows(String definition) {
    return Stream.of(definition.split(" ", -1)).skip(1).collect(Collectors.toSet());
  }

  /** Returns one id for text and varchar, whose values print alike, and any other id as it is. */
  public static long printedAs(long oid) {
    return oid == VARCHAR ? TEXT : oid;
  }

  /**
   * Returns one id for the types between which a column can change with no change to its values in
   * the copy. A timestamp gains or loses its zone without a rewrite only in UTC.
   */
  public static long family(long oid) {
    return oid == TIMESTAMPTZ ? TIMESTAMP : printedAs(oid);
  }

  public boolean builtIn() {
    return base < FIRST_USER_OID;
  }

  boolean isFloat() {
    return base == FLOAT4 || base == FLOAT8;
  }

  public ColumnType inHive() {
    return switch ((int) base) {
      case BOOL -> ColumnType.of(Kind.BOOLEAN);
      case BYTEA -> ColumnType.of(Kind.BINARY);
      case INT2 -> ColumnType.of(Kind.SMALLINT);
      case INT4 -> ColumnType.of(Kind.INT);
      case INT8 -> ColumnType.of(Kind.BIGINT);
      case FLOAT4 -> ColumnType.of(Kind.FLOAT);
      case FLOAT8 -> ColumnType.of(Kind.DOUBLE);
      case DATE -> ColumnType.of(Kind.DATE);
      case TIMESTAMP, TIMESTAMPTZ -> ColumnType.of(Kind.TIMESTAMP);
      case NUMERIC -> modifier < 0 ? ColumnType.of(Kind.STRING) : decimal();
      default -> ColumnType.of(Kind.STRING);
    };
  }

  /** Since version 15 the scale has 11 bits with a sign, and may exceed the precision. */
  private ColumnType decimal() {
    int packed = modifier - Integer.BYTES;
    int precision = packed >> 16;
    int scale = ((packed & 0x7FF) ^ 0x400) - 0x400;
    return scale < 0
        ? ColumnType.decimalOrNaN(precision - scale, 0)
        : ColumnType.decimalOrNaN(Math.max(precision, scale), scale);
  }
}
