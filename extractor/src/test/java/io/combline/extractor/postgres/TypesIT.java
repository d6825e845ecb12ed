package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.KeyRange;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import io.combline.extractor.postgres.copy.ChunkReader;
import io.combline.extractor.postgres.schema.SourceCatalog;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.testing.Spelling;
import io.combline.sandbox.Database;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Boundary values through a copy, through the log, and as the default of an added column. */
class TypesIT {
  /** The source's type, Hive's, and values. */
  private static final String TYPES =
      """
      boolean | BOOLEAN | true | false
      smallint | SMALLINT | -32768 | 32767 | 0
      integer | INT | -2147483648 | 2147483647
      bigint | BIGINT | -9223372036854775808 | 9223372036854775807
      numeric(38,10) | DECIMAL(38,10) | -9999999999999999999999999999.9999999999 | 0 | NaN | 0.0000000001
      numeric(1) | DECIMAL(1,0) | 9 | -9
      numeric(39,0) | STRING | 999999999999999999999999999999999999999
      numeric | STRING | 1.500 | 1e-20 | -Infinity
      real | FLOAT | 3.4028235e38 | 1e-45 | -0 | NaN | 0.1 | -Infinity
      double precision | DOUBLE | 1.7976931348623157e308 | 5e-324 | 0.30000000000000004 | Infinity
      date | DATE | 0001-01-01 | 9999-12-31 | 1582-10-10 | 10000-01-01 | 0001-12-31 BC | -infinity
      timestamp | TIMESTAMP | 0001-01-01 00:00:00 | 9999-12-31 23:59:59.999999 | 2021-03-14 02:30:00.5 | infinity
      timestamptz | TIMESTAMP | 2020-01-01 00:00:00.01+14 | 1800-01-01 00:00:00+00 | 0001-01-01 00:00:00+01 | 9999-12-31 23:00:00-02
      time | STRING | 24:00:00 | 00:00:00.000001
      interval | STRING | -1 year 2 days -00:00:00.000003
      bytea | BINARY | \\x00ff5c0a09 | \\x
      text | STRING | \\N | a\tb\\nc\\\\ \b\f\013\001 🦔 | '"{,}
      char(4) | STRING | a | 界界界界
      "char" | STRING | x
      bit(3) | STRING | 010
      money | STRING | -92233720368547758.08
      uuid | STRING | FFFFFFFF-0000-0000-0000-000000000001
      json | STRING | {"a":  1, "a": 2}
      jsonb | STRING | {"b": 1.10, "a": [null]}
      inet | STRING | 10.0.0.1 | ::1/64
      point | STRING | (0.1,-1e-300)
      tsvector | STRING | a:1 b:2A
      oid | STRING | 4294967295
      int[] | STRING | {{1,2},{NULL,4}} | [0:0]={1}
      """;

  private static final String SINCE_15 =
      """
      numeric(3,-2) | DECIMAL(5,0) | 99900 | -100
      numeric(2,5) | DECIMAL(5,5) | 0.00099
      """;

  @OnEachVersion
  void everyValueSurvives(Database server) throws Exception {
    try (Db db =
        new Db(server, "CREATE TABLE grown (id int PRIMARY KEY)", "INSERT INTO grown VALUES (1)")) {
      List<List<String>> types =
          (TYPES + (db.isNew() ? SINCE_15 : ""))
              .lines()
              .map(line -> List.of(line.split(" \\| ", -1)))
              .toList();
      String columns =
          IntStream.range(0, types.size())
              .mapToObj(i -> "c" + i + " " + types.get(i).get(0))
              .collect(Collectors.joining(", "));
      db.run(
          "CREATE TABLE keyed (" + columns + ", id serial PRIMARY KEY)",
          "CREATE TABLE keyless (" + columns + ")",
          "ALTER TABLE keyless REPLICA IDENTITY FULL");
      insertAll(db, types);
      try (Mirror mirror = new Mirror(db)) {
        insertAll(db, types);
        db.run("UPDATE keyed SET id = -id", "UPDATE keyless SET c1 = 7");
        for (int i = 0; i < types.size(); i++) {
          db.run(
              "ALTER TABLE grown ADD c%d %s DEFAULT %s"
                  .formatted(i, types.get(i).get(0), SqlSession.literal(types.get(i).get(2))));
        }
        db.run("INSERT INTO grown (id) VALUES (2)");
        mirror.verify("");
        assertThat(mirror.table("keyless").schema.columns())
            .map(column -> column.type().toString())
            .isEqualTo(types.stream().map(type -> type.get(1)).toList());
      }
    }
  }

  private static void insertAll(Db db, List<List<String>> types) throws SQLException {
    for (int i = 0; i < types.size(); i++) {
      for (String value : types.get(i).subList(2, types.get(i).size())) {
        db.run(
            "INSERT INTO keyed (c%d) VALUES (%s); INSERT INTO keyless (c%1$d) VALUES (%2$s)"
                .formatted(i, SqlSession.literal(value)));
      }
    }
  }

  @OnEachVersion
  void chunksCoverATableOnceAndKeysFindTheirRows(Database server) throws Exception {
    try (Db db =
            new Db(
                server,
                "CREATE TABLE t (a text, b bytea, at timestamptz, n int, PRIMARY KEY (b, a, at) INCLUDE (n))",
                "INSERT INTO t SELECT 'it''s \\' || n % 3, int4send(n % 5), '2020-01-01 00:00:00Z'::timestamptz + n * interval '1.5 s', n FROM generate_series(1, 100) n");
        Source source = db.source();
        SourceServer connections =
            new SourceServer(
                new SourceSettings(
                    "s", server.jdbcUrl() + db.name, server.user(), "", TableFilter.ALL))) {
      TableSchema table = source.describe(new TableName("public", "t")).orElseThrow();
      TableReader reader =
          new ChunkReader(connections, new SourceCatalog(connections, TableFilter.ALL), table, 7);
      List<List<String>> rows = new ArrayList<>();
      String after = null;
      do {
        KeyRange chunk = new KeyRange(after, reader.split(new KeyRange(after, null)).orElse(null));
        rows.addAll(
            assertThat(Spelling.rows(sink -> reader.read(chunk, sink)))
                .hasSizeBetween(1, 7)
                .actual());
        after = chunk.through();
      } while (after != null);
      assertThat(rows).containsExactlyInAnyOrderElementsOf(db.rows(table));

      List<String> key = List.of("AAAAAQ==", "it's \\1", "2020-01-01 00:00:01.5");
      assertThat(Spelling.rows(sink -> reader.readKeys(List.of(key), sink)))
          .map(row -> row.get(3))
          .containsExactly("1");
    }
  }
}
