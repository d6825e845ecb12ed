package io.combline.extractor.postgres.partition;

import io.combline.extractor.postgres.schema.Relation;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Answers a {@link PartitionProbe}'s questions from the catalog. */
public record CatalogProbe(SqlSession session) implements PartitionProbe {
  /**
   * Attaching or detaching a table writes the catalog row of each of its columns. So a row that is
   * still from the command that wrote the system columns shows that neither has happened. An update
   * that was rolled back overwrites cmin, and leaves its xmax.
   */
  private static final String CREATED_IN_PLACE =
      """
      EXISTS (SELECT FROM pg_attribute a JOIN pg_attribute s USING (attrelid)
        WHERE attrelid = %d AND a.attnum > 0 AND a.attinhcount > 0 AND s.attname = 'ctid'
          AND a.xmin = s.xmin AND a.cmin = s.cmin AND a.xmax = '0' AND s.xmax = '0')
      """;

  /**
   * A column's row that is older than a transaction shows the same for the time since. The age of a
   * very old row is negative.
   */
  private static final String IN_PLACE_SINCE =
      """
      EXISTS (SELECT FROM pg_attribute a JOIN pg_attribute s USING (attrelid)
        WHERE attrelid = %d AND a.attnum > 0 AND NOT a.attisdropped AND s.attname = 'ctid'
          AND ((a.xmin = s.xmin AND a.cmin = s.cmin)
            OR age(a.xmin) NOT BETWEEN 0 AND age('%s'::xid)))
      """;

  /**
   * The provider of the collation named "default" is the database's, and 'b' is the built-in one.
   */
  private static final String KEY =
      """
      SELECT partstrat, r.attnum, opcdefault AND opcnamespace = 'pg_catalog'::regnamespace AS usual,
        (SELECT typname FROM pg_type WHERE oid = opcintype) AS type,
        coalesce(collisdeterministic, true) AS exact,
        l.oid IS NULL OR (current_setting('server_encoding') = 'UTF8' AND CASE collprovider
          WHEN 'd' THEN CASE coalesce(to_jsonb(d) ->> 'datlocprovider', 'c')
            WHEN 'c' THEN datcollate IN ('C', 'POSIX') WHEN 'b' THEN true END
          WHEN 'c' THEN collcollate IN ('C', 'POSIX') WHEN 'b' THEN true END) AS by_code_point
      FROM pg_partitioned_table CROSS JOIN generate_series(0, partnatts - 1) n
        JOIN pg_database d ON datname = current_database()
        JOIN pg_opclass o ON o.oid = partclass[n]
        LEFT JOIN pg_collation l ON l.oid = partcollation[n]
        LEFT JOIN pg_attribute a ON a.attrelid = partrelid AND a.attnum = partattrs[n]
        LEFT JOIN pg_attribute r ON r.attrelid = %d AND r.attname = a.attname
      WHERE partrelid = %d ORDER BY n
      """;

  /** Maps the type that an operator class compares. A domain or a varchar uses another's class. */
  private static final Map<String, KeyType> TYPES =
      Map.ofEntries(
          Map.entry("int2", KeyType.NUMBER),
          Map.entry("int4", KeyType.NUMBER),
          Map.entry("int8", KeyType.NUMBER),
          Map.entry("numeric", KeyType.NUMBER),
          Map.entry("date", KeyType.TIME),
          Map.entry("timestamp", KeyType.TIME),
          Map.entry("timestamptz", KeyType.TIME),
          Map.entry("text", KeyType.TEXT),
          Map.entry("uuid", KeyType.TEXT),
          Map.entry("anyenum", KeyType.TEXT),
          Map.entry("bpchar", KeyType.PADDED),
          Map.entry("bytea", KeyType.BYTES),
          Map.entry("bool", KeyType.TEXT));

  @Override
  public boolean isEmpty(Relation partition) throws SQLException {
    return partition.isEmpty(session);
  }

  @Override
  public boolean wasCreatedInPlace(Relation partition) throws SQLException {
    return session.value(CREATED_IN_PLACE.formatted(partition.oid())).equals("t");
  }

  @Override
  public boolean mayHaveMovedSince(long relation, int xid) throws SQLException {
    return session
        .value(IN_PLACE_SINCE.formatted(relation, Integer.toUnsignedString(xid)))
        .equals("f");
  }

  @Override
  public Optional<List<KeyColumn>> key(long table, long divided) throws SQLException {
    List<KeyColumn> key = new ArrayList<>();
    for (SqlSession.Row row : session.query(KEY.formatted(table, divided))) {
      KeyType type = TYPES.get(row.text("type"));
      boolean comparable =
          switch (row.text("partstrat")) {
            case "l" -> row.is("exact");
            case "r" -> row.is("by_code_point") && !row.text("type").equals("anyenum");
            default -> false;
          };
      // An expression has no column.
      if (type == null || !comparable || !row.is("usual") || row.text("attnum").isEmpty()) {
        return Optional.empty();
      }
      key.add(new KeyColumn((int) row.number("attnum"), type));
    }
    return key.isEmpty() ? Optional.empty() : Optional.of(key);
  }
}
