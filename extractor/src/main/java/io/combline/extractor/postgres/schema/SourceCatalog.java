package io.combline.extractor.postgres.schema;

import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.postgres.server.TextConverter;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the selected tables' definitions. It takes no lock on them, so no DDL holds it up. */
public record SourceCatalog(SourceServer server, TableFilter filter) {
  private static final int DIGEST_CHARACTERS = 18;

  private static final String ATTRIBUTES =
      """
      SELECT attrelid, attnum, %s AS attname, a.xmin, atttypid, atttypmod, attnotnull, attgenerated, %s AS description,
        %s AS declared, atthasmissing,
        cardinality(attmissingval::text::text[]) = 1 AS single, %s AS missing
      FROM pg_attribute a LEFT JOIN pg_description ON objoid = attrelid AND classoid = 'pg_class'::regclass AND objsubid = attnum
      WHERE attnum > 0 AND NOT attisdropped AND (attrelid = ANY (%%s) OR (atthasmissing AND attrelid = ANY (%%s)))
      ORDER BY attrelid, attnum
      """
          .formatted(
              TextConverter.unconverted("attname"),
              TextConverter.unconverted("description"),
              TextConverter.unconverted("format_type(atttypid, atttypmod)"),
              TextConverter.unconverted("(attmissingval::text::text[])[1]"));

  private static final String INDEXES =
      """
      SELECT indrelid, coalesce(k.oid, indexrelid) AS id, relfilenode, %s AS name, indisprimary, indisreplident, indimmediate,
        array_to_string(indkey[0:indnkeyatts - 1], ',') AS columns
      FROM pg_index JOIN pg_class c ON c.oid = indexrelid
        LEFT JOIN pg_constraint k ON conrelid = indrelid AND conindid = indexrelid AND contype IN ('p', 'u')
      WHERE indrelid = ANY (%s) AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
      ORDER BY NOT indisprimary, relname
      """;

  static String digest(Object value) {
    return UUID.nameUUIDFromBytes(value.toString().getBytes(StandardCharsets.UTF_8))
        .toString()
        .substring(0, DIGEST_CHARACTERS);
  }

  /**
   * Returns the selected tables in order of name. The session should be in a transaction that sees
   * one state.
   */
  public List<TableDescription> all(SqlSession session, PgPublication publication)
      throws SQLException {
    return describe(session, publication, session.query(Relation.ALL));
  }

  public Optional<TableDescription> one(SqlSession session, TableName name) throws SQLException {
    String tree =
        """
        AND c.oid IN (WITH RECURSIVE tree(part) AS (
          SELECT r.oid FROM pg_class r JOIN pg_namespace s ON s.oid = r.relnamespace WHERE s.nspname = %s AND r.relname = %s
          UNION ALL SELECT h.inhrelid FROM tree JOIN pg_inherits h ON h.inhparent = part) SELECT part FROM tree)
        """
            .formatted(SqlSession.literal(name.schema()), SqlSession.literal(name.table()));
    // The server does not know a name by the spelling that TextConverter gives it.
    String query = Relation.ALL + (name.toString().contains(TextConverter.ESCAPE) ? "" : tree);
    return describe(session, PgPublication.read(server, session), session.query(query)).stream()
        .filter(found -> found.table().name().equals(name))
        .findFirst();
  }

  private List<TableDescription> describe(
      SqlSession session, PgPublication publication, List<SqlSession.Row> rows)
      throws SQLException {
    TextConverter text = server.converter(session);
    Map<Long, List<Relation>> byParent =
        rows.stream()
            .map(row -> Relation.of(row, text))
            .sorted(Comparator.comparingLong(Relation::oid))
            .collect(Collectors.groupingBy(Relation::parent));
    List<Relation> roots =
        byParent.getOrDefault(0L, List.of()).stream()
            .filter(root -> filter.selects(root.name()))
            .sorted(Comparator.comparing(Relation::name))
            .toList();
    String rootOids = SqlSession.oids(roots.stream().map(Relation::oid).toList());
    String partOids =
        SqlSession.oids(
            roots.stream()
                .flatMap(root -> descendants(root, byParent))
                .map(Relation::oid)
                .toList());
    List<SqlSession.Row> attributeRows = session.query(ATTRIBUTES.formatted(rootOids, partOids));
    PgType.Resolver types =
        new PgType.Resolver(
            session, text, attributeRows.stream().map(row -> row.number("atttypid")));
    Map<Long, List<SqlSession.Row>> attributes =
        attributeRows.stream().collect(Collectors.groupingBy(row -> row.number("attrelid")));
    Map<Long, List<SqlSession.Row>> indexes =
        session.query(INDEXES.formatted(TextConverter.unconverted("relname"), rootOids)).stream()
            .collect(Collectors.groupingBy(row -> row.number("indrelid")));
    Map<Long, ExternalRows> external = ExternalRows.find(session, text, filter, rootOids);
    Map<Long, String> badNames = unconvertibleNames(rows, attributeRows, text);
    List<PgTable> tables = new ArrayList<>();
    for (Relation root : roots) {
      List<Relation> parts = descendants(root, byParent).toList();
      Map<String, List<SqlSession.Row>> filledInParts =
          parts.stream()
              .flatMap(part -> attributes.getOrDefault(part.oid(), List.of()).stream())
              .collect(Collectors.groupingBy(row -> text.name(row, "attname")));
      Optional<ExternalRows> externalRows =
          Stream.concat(Stream.of(root), parts.stream())
              .flatMap(one -> Stream.ofNullable(badNames.get(one.oid())))
              .findFirst()
              .flatMap(ExternalRows::behindName)
              .or(() -> Optional.ofNullable(external.get(root.oid())));
      PgTable table =
          new PgTable(
              root,
              parts,
              attributes.getOrDefault(root.oid(), List.of()).stream()
                  .map(row -> attribute(root.name(), row, types, text, filledInParts))
                  .toList(),
              indexes.getOrDefault(root.oid(), List.of()).stream()
                  .filter(row -> externalRows.map(ExternalRows::unique).orElse(true))
                  .map(row -> index(row, text))
                  .toList(),
              externalRows);
      // Hive has no table without columns.
      if (!table.attributes().isEmpty()) {
        tables.add(table);
      }
    }
    return new PublicationChoice(server, publication).describe(session, tables);
  }

  /** Returns, by a relation's id, its own name or a column's if UTF-8 cannot spell that. */
  private static Map<Long, String> unconvertibleNames(
      List<SqlSession.Row> relations, List<SqlSession.Row> attributes, TextConverter text) {
    Map<Long, String> names = new HashMap<>();
    attributes.stream()
        .filter(row -> !text.converts(row, "attname"))
        .forEach(row -> names.put(row.number("attrelid"), text.name(row, "attname")));
    relations.stream()
        .filter(row -> !Relation.nameConverts(row, text))
        .forEach(row -> names.put(row.number("oid"), Relation.nameIn(row, text).toString()));
    return names;
  }

  private static Stream<Relation> descendants(Relation parent, Map<Long, List<Relation>> byParent) {
    return byParent.getOrDefault(parent.oid(), List.of()).stream()
        .flatMap(child -> Stream.concat(Stream.of(child), descendants(child, byParent)));
  }

  private PgTable.Attribute attribute(
      TableName table,
      SqlSession.Row row,
      PgType.Resolver types,
      TextConverter text,
      Map<String, List<SqlSession.Row>> filledInParts) {
    String name = text.name(row, "attname");
    List<SqlSession.Row> filled =
        row.is("atthasmissing") ? List.of(row) : filledInParts.getOrDefault(name, List.of());
    List<String> missing =
        filled.stream().map(one -> text.readable(one, "missing")).distinct().toList();
    return new PgTable.Attribute(
        (int) row.number("attnum"),
        name,
        row.text("xmin"),
        row.number("atttypid"),
        text.name(row, "declared"),
        types.resolve(row.number("atttypid"), (int) row.number("atttypmod")),
        !row.is("attnotnull"),
        text.readable(row, "description"),
        row.text("attgenerated"),
        filter.exclude().stream()
            .anyMatch(pattern -> pattern.toString().equals(table + "." + name)),
        missing.stream().findFirst(),
        missing.size() <= 1
            && filled.stream().allMatch(one -> one.is("single") && text.converts(one, "missing")));
  }

  private static PgTable.Index index(SqlSession.Row row, TextConverter text) {
    return new PgTable.Index(
        row.text("id"),
        row.text("relfilenode"),
        text.name(row, "name"),
        row.is("indisprimary"),
        row.is("indisreplident"),
        row.is("indimmediate"),
        Stream.of(row.text("columns").split(",", -1)).map(Integer::valueOf).toList());
  }
}
