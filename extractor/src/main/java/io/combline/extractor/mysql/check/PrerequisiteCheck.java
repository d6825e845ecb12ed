package io.combline.extractor.mysql.check;

import static java.util.stream.Collectors.joining;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.extractor.mysql.schema.SourceCatalog;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.schema.TableTraits;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Tests everything that capturing from a server needs. */
public final class PrerequisiteCheck {
  private static final int NAMES_SHOWN = 20;

  private final SourceServer server;
  private final SqlSession session;
  private final TableSelection selection;
  private final SourceCatalog catalog;

  public PrerequisiteCheck(SourceServer server, SqlSession session, TableSelection selection) {
    this.server = server;
    this.session = session;
    this.selection = selection;
    this.catalog = new SourceCatalog(session, selection);
  }

  public List<Finding> run() throws SQLException {
    SettingsCheck settings = new SettingsCheck(server, session);
    Finding version = settings.version();
    if (version.level() == Finding.Level.FAILED) {
      return List.of(version);
    }
    Optional<Finding> unlisted = GrantsCheck.toListDatabases(server, session);
    if (unlisted.isPresent()) {
      return List.of(version, unlisted.get());
    }
    session.execute("SET SESSION lock_wait_timeout = 1");
    List<Source.Estimate> tables = catalog.tables();
    List<TableName> names = tables.stream().map(Source.Estimate::table).toList();
    TablesCheck tablesCheck = new TablesCheck(catalog, names);
    GrantsCheck grants = new GrantsCheck(server, session, selection, tablesCheck);
    if (names.isEmpty() && grants.closedSchemas().isEmpty()) {
      throw nothingSelected(grants.statements());
    }
    List<Finding> findings = new ArrayList<>(List.of(version));
    findings.addAll(new TransportCheck(server).run(session));
    findings.addAll(settings.log());
    findings.addAll(grants.run());
    if (session.logIsOn() && grants.mayAskForLogStatus()) {
      findings.addAll(new LogCoverageCheck(server, session, selection).findings(tablesCheck));
      findings.addAll(settings.replication());
    }
    tablesCheck.broken().forEach((table, cause) -> findings.add(broken(table, cause)));
    findings.add(size(tables));
    findings.addAll(new CascadeCheck(session, catalog, tablesCheck, names).run());
    tablesCheck.unlogged().forEach(table -> findings.add(unlogged(table)));
    return findings;
  }

  private ComblineException nothingSelected(String grants) {
    TableFilter filter = selection.filter();
    return ComblineException.user(
        "No table of %s (%s) matches %s%s.\n"
                .formatted(
                    server.name(),
                    server.url(),
                    filter.include().isEmpty() ? "*.*" : list(filter.include()),
                    filter.exclude().isEmpty() ? "" : " without " + list(filter.exclude()))
            + "Correct the source's `tables`, minding letter case. If the tables exist, run:\n"
            + grants);
  }

  private static Finding size(List<Source.Estimate> tables) {
    return Finding.ok(
        String.format(
            Locale.ROOT,
            "A first copy reads %,d %s: about %,d rows, %,.1f MiB",
            tables.size(),
            tables.size() == 1 ? "table" : "tables",
            tables.stream().mapToLong(Source.Estimate::rows).sum(),
            tables.stream().mapToLong(Source.Estimate::bytes).sum() / (double) (1 << 20)));
  }

  private static Finding unlogged(TableSchema table) {
    boolean versioned = TableTraits.of(table).versioned();
    return Finding.warning(
        "%s cannot follow the log, since %s. It is %s"
            .formatted(
                table.name(),
                TableTraits.of(table).whyNotLogged().orElseThrow(),
                table.unlogged().isPresent()
                    ? "kept by snapshots"
                    : "copied again after each logged change"),
        "Exclude it, or make it a plain InnoDB table%s ALTER TABLE %s %s;"
            .formatted(
                versioned ? ", which deletes its history:" : ":",
                SqlSession.quote(table.name()),
                versioned ? "DROP SYSTEM VERSIONING" : "ENGINE = InnoDB"));
  }

  private static Finding broken(TableName table, String cause) {
    return Finding.warning(
        table + " cannot be read, so it will be stale: " + cause,
        "Exclude it, or repair it. To see the damage: CHECK TABLE "
            + SqlSession.quote(table)
            + ";");
  }

  static String list(Collection<?> items) {
    String shown = items.stream().limit(NAMES_SHOWN).map(Object::toString).collect(joining(", "));
    return items.size() > NAMES_SHOWN
        ? shown + " and " + (items.size() - NAMES_SHOWN) + " more"
        : shown;
  }
}
