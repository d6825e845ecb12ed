package io.combline.extractor.mysql.log;

import io.combline.core.cascade.Collation;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.follow.BrokenKeys;
import io.combline.extractor.mysql.follow.Evaluator;
import io.combline.extractor.mysql.follow.Lookups;
import io.combline.extractor.mysql.follow.ZoneConverter;
import io.combline.extractor.mysql.partition.MisplacedRows;
import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ForeignKeys;
import io.combline.extractor.mysql.schema.SourceCatalog;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlFailures;
import io.combline.extractor.mysql.server.SqlSession;
import io.combline.extractor.mysql.value.ServerCollation;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Answers a reader's questions from the server's catalog. */
final class CatalogLookups implements Lookups {
  private static final String VIEWS =
      "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES"
          + " WHERE TABLE_SCHEMA = ? AND TABLE_NAME <> ? AND TABLE_TYPE = 'VIEW'";
  private static final String TRIGGERED =
      "SELECT EVENT_OBJECT_SCHEMA, EVENT_OBJECT_TABLE FROM information_schema.TRIGGERS"
          + " WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE <> ?";

  private final SourceServer server;
  private final TableSelection selection;
  private final ZoneConverter zones;
  private final MisplacedRows misplaced;
  private final BrokenKeys brokenKeys;
  private final Map<Integer, Optional<String>> collationNames = new HashMap<>();

  CatalogLookups(
      SourceServer server,
      TableSelection selection,
      ZoneConverter zones,
      MisplacedRows misplaced,
      BrokenKeys brokenKeys) {
    this.server = server;
    this.selection = selection;
    this.zones = zones;
    this.misplaced = misplaced;
    this.brokenKeys = brokenKeys;
  }

  @Override
  public Optional<List<ForeignKey>> foreignKeys(TableName table) {
    return server.call(
        "read the foreign keys of " + table,
        session -> {
          SourceCatalog catalog = new SourceCatalog(session, selection);
          try {
            return Optional.of(catalog.foreignKeys(table, catalog.definition(table).orElse("")));
          } catch (SQLException e) {
            if (SqlFailures.isOfTable(e)) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  @Override
  public Described describe(Set<TableName> tables) {
    return server.call(
        "describe "
            + tables.stream().sorted().findFirst().map(TableName::toString).orElse("the tables"),
        session -> {
          SourceCatalog catalog = new SourceCatalog(session, selection);
          Map<TableName, TableSchema> found = new HashMap<>();
          for (TableName table : tables) {
            try {
              catalog.describeForCascades(table).ifPresent(schema -> found.put(table, schema));
            } catch (SQLException e) {
              if (!SqlFailures.isOfTable(e)) {
                throw e;
              }
            }
          }
          return new Described(found, new LogStatus(session).end());
        });
  }

  @Override
  public Optional<String> collationName(int id) {
    return collationNames.computeIfAbsent(
        id,
        unused -> server.poll("find the collation " + id, session -> collationName(session, id)));
  }

  private static Optional<String> collationName(SqlSession session, int id) throws SQLException {
    String source =
        session.isMariaDb()
            ? "FULL_COLLATION_NAME FROM information_schema.COLLATION_CHARACTER_SET_APPLICABILITY"
            : "COLLATION_NAME FROM information_schema.COLLATIONS";
    return session.query("SELECT " + source + " WHERE ID = " + id).stream()
        .map(row -> CharacterSets.collation(row.text(0)))
        .findFirst();
  }

  @Override
  public String engine(TableName table) {
    return server.poll(
        "find the engine of " + table,
        session -> new SourceCatalog(session, selection).engine(table));
  }

  @Override
  public Optional<Collation> collation(String name) {
    return ServerCollation.of(server, name);
  }

  @Override
  public Evaluator evaluator() {
    return new ServerEvaluator(server);
  }

  @Override
  public boolean ordersKeysByName() {
    return server.poll(
        "find the version",
        session ->
            !session.isMariaDb() || session.version() < ForeignKeys.FIRST_MARIADB_WITH_OTHER_NAMES);
  }

  @Override
  public Optional<String> rowEnd(TableName table) {
    return server.poll(
        "describe " + table, session -> new SourceCatalog(session, selection).rowEnd(table));
  }

  @Override
  public Described describePartitioned(Predicate<TableName> wanted) {
    List<TableName> partitioned =
        server.call(
            "list the partitioned tables",
            session -> new SourceCatalog(session, selection).partitioned());
    return describe(partitioned.stream().filter(wanted).collect(Collectors.toSet()));
  }

  @Override
  public ZoneConverter zones() {
    return zones;
  }

  @Override
  public MisplacedRows misplacedRows() {
    return misplaced;
  }

  @Override
  public BrokenKeys brokenKeys() {
    return brokenKeys;
  }

  @Override
  public Indirections indirections(String schema) {
    return server.call(
        "list the views and triggers in " + schema,
        session ->
            new Indirections(
                names(session, VIEWS, schema),
                names(session, TRIGGERED, schema),
                seesTriggers(session, schema),
                new LogStatus(session).end()));
  }

  private static boolean seesTriggers(SqlSession session, String schema) throws SQLException {
    Pattern grant =
        Pattern.compile(
            "GRANT (ALL PRIVILEGES|[A-Z_ ,]*TRIGGER[A-Z_ ,]*) ON (\\*|"
                + Pattern.quote(SqlSession.quote(schema))
                + ")\\.\\* ");
    return session.query("SHOW GRANTS").stream()
        .anyMatch(row -> grant.matcher(row.text(0)).lookingAt());
  }

  private Set<TableName> names(SqlSession session, String sql, String schema) throws SQLException {
    return session.query(sql, new TableName(schema, "")).stream()
        .map(row -> selection.name(row.text(0), row.text(1)))
        .collect(Collectors.toSet());
  }
}
