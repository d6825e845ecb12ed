package io.combline.extractor.postgres.schema;

import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A column's type, with any domains resolved.
 *
 * @param base the id of the underlying type that is not a domain
 * @param definition changes whenever stored values may print differently, as when an enum's label
 *     is renamed
 * @param moneyFormat a sample amount as the server prints it, or "" unless the type is money
 */
public record PgType(long base, int modifier, String definition, String moneyFormat) {
  public static final long TEXT = 25;
  public static final long VARCHAR = 1043;
  private static final long FIRST_USER_OID = 16_384;
  private static final int BOOL = 16;
  private static final int BYTEA = 17;
  private static final int INT8 = 20;
  private static final int INT2 = 21;
  private static final int INT4 = 23;
  private static final int FLOAT4 = 700;
  private static final int FLOAT8 = 701;
  private static final int MONEY = 790;
  private static final int MONEY_ARRAY = 791;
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
      SELECT root, part, typbasetype, typtypmod,
        concat((SELECT string_agg(e.oid || ':' || e.xmin, ',' ORDER BY e.oid) FROM pg_enum e WHERE enumtypid = part),
          (SELECT string_agg(a.xmin::text, ',' ORDER BY attnum) FROM pg_attribute a WHERE attrelid = typrelid AND attnum > 0)) AS rows
      FROM used JOIN pg_type t ON t.oid = part ORDER BY root, part
      """;

  /** Resolves the types of some columns. */
  static final class Resolver {
    private final Map<Long, SqlSession.Row> types = new HashMap<>();
    private final Map<Long, String> definitions = new HashMap<>();
    private final String money;

    Resolver(SqlSession session, Stream<Long> oids) throws SQLException {
      money = session.value("(-1234.5)::money::text");
      List<Long> defined = oids.filter(oid -> oid >= FIRST_USER_OID).distinct().toList();
      if (!defined.isEmpty()) {
        for (SqlSession.Row row :
            session.query(DEFINED.formatted(SqlSession.oids(defined), FIRST_USER_OID))) {
          types.put(row.number("part"), row);
          definitions.merge(row.number("root"), row.text("rows"), (a, b) -> a + ";" + b);
        }
      }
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
      return new PgType(
          base,
          baseModifier,
          definitions.containsKey(oid) ? SourceCatalog.digest(definitions.get(oid)) : "",
          base == MONEY || base == MONEY_ARRAY ? money : "");
    }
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
