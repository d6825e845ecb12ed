package io.combline.extractor.postgres.check;

import io.combline.core.model.Finding;
import io.combline.extractor.postgres.position.ReplicationSlot;
import io.combline.extractor.postgres.schema.PgPublication;
import io.combline.extractor.postgres.schema.PublicationTrigger;
import io.combline.extractor.postgres.schema.SourceCatalog;
import io.combline.extractor.postgres.schema.TableDescription;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tests each prerequisite, and writes nothing. */
public final class PrerequisiteCheck {
  public static final int OLDEST_VERSION = 14;
  private static final int NEWEST_VERSION = 18;

  private static final String SETTINGS =
      """
      SELECT current_setting('wal_level') AS wal_level, pg_is_in_recovery() AS standby,
        current_setting('max_slot_wal_keep_size') AS keep, current_setting('server_encoding') AS encoding,
        current_setting('synchronous_standby_names') AS synchronous,
        current_setting('max_replication_slots')::int AS slots, (SELECT count(*) FROM pg_replication_slots) AS used_slots,
        current_setting('max_wal_senders')::int AS senders, (SELECT count(*) FROM pg_stat_replication) AS used_senders,
        quote_ident(current_user) AS me, quote_ident(current_database()) AS db,
        has_database_privilege(current_database(), 'CREATE') AS may_create
      """;

  /** Any user may call these functions, unless a service or an administrator has revoked that. */
  private static final String REVOKED_FUNCTIONS =
      """
      (SELECT string_agg(oid::regprocedure::text, ', ' ORDER BY proname) FROM pg_proc
      WHERE proname IN ('pg_control_system', 'pg_current_wal_lsn', 'pg_current_wal_flush_lsn', 'pg_walfile_name',
          'pg_logical_emit_message', 'pg_create_logical_replication_slot', 'pg_drop_replication_slot',
          'pg_logical_slot_peek_binary_changes')
        AND pronamespace = 'pg_catalog'::regnamespace AND 'bytea'::regtype <> ALL (proargtypes)
        AND NOT has_function_privilege(oid, 'EXECUTE'))
      """;

  private final SourceServer server;
  private final SqlSession session;
  private final SqlSession.Row settings;
  private final PostgresFixes fixes;
  private final List<Finding> findings = new ArrayList<>();

  public PrerequisiteCheck(SourceServer server, SqlSession session) throws SQLException {
    this.server = server;
    this.session = session;
    this.settings = session.row(session.version() < OLDEST_VERSION ? "SELECT" : SETTINGS);
    this.fixes =
        session.version() < OLDEST_VERSION
            ? new PostgresFixes(Optional.empty())
            : PostgresFixes.of(session);
  }

  public List<Finding> run(SourceCatalog catalog) throws SQLException {
    if (session.version() < OLDEST_VERSION) {
      return List.of(
          Finding.failed(
              "PostgreSQL " + session.version() + " is too old to capture from.",
              "Upgrade to 14 or newer, or keep its tables as query snapshots."));
    }
    if (settings.is("standby")) {
      return List.of(Finding.failed("The server is a standby.", "Name the primary in the url."));
    }
    findings.add(
        session.version() > NEWEST_VERSION
            ? Finding.warning(
                "PostgreSQL "
                    + session.version()
                    + " is newer than those that Combline is tested with.",
                "")
            : Finding.ok(
                "PostgreSQL "
                    + session.version()
                    + fixes.service().map(service -> ", on " + service).orElse("")));
    findings.add(server.transport("query", session.connection()));
    log();
    String revoked = session.value(REVOKED_FUNCTIONS);
    if (!revoked.isEmpty()) {
      findings.add(
          Finding.failed(
              "The user " + settings.text("me") + " may not call " + revoked + ".",
              "Run as %s: GRANT EXECUTE ON FUNCTION %s TO %s;"
                  .formatted(fixes.administrator(), revoked, settings.text("me"))));
      // The other tests call some of them.
      return findings;
    }
    slot();
    PgPublication publication = PgPublication.read(server, session);
    List<TableDescription> tables = catalog.all(session, publication);
    PublicationAdvice advice =
        new PublicationAdvice(session, publication, tables, settings.text("me"));
    publication(publication, advice);
    findings.addAll(new TablesCheck(server, session, settings.text("me")).run(tables, advice));
    return findings;
  }

  private void require(boolean met, String ok, String failure, String fix) {
    findings.add(met ? Finding.ok(ok) : Finding.failed(failure, fix));
  }

  private void log() {
    require(
        settings.text("wal_level").equals("logical"),
        "wal_level is logical.",
        "wal_level is " + settings.text("wal_level") + ", so the log has no rows.",
        fixes.decodeLogically());
    findings.add(
        settings.text("keep").equals("-1")
            ? fixes.unlimitedLog()
            : Finding.ok(
                "The server keeps up to " + settings.text("keep") + " of log for the slot."));
    if (settings
        .text("synchronous")
        .matches("(?is).*(\\*|\\b" + Pattern.quote(server.application()) + "\\b).*")) {
      findings.add(
          Finding.failed(
              "synchronous_standby_names matches Combline, so commits could wait for its blocks.",
              fixes.nameStandbys()));
    }
    if (settings.text("encoding").equals("SQL_ASCII")) {
      findings.add(
          Finding.warning(
              "The database's encoding is SQL_ASCII.",
              "A table with text that is not UTF-8 cannot be copied."));
    }
  }

  private void slot() throws SQLException {
    ReplicationSlot slot = new ReplicationSlot(server, session);
    Optional<ReplicationSlot.State> state = slot.state();
    if (state.isEmpty()) {
      require(
          settings.number("used_slots") < settings.number("slots"),
          "There is room for the replication slot " + server.slot() + ".",
          "All " + settings.text("slots") + " replication slots are taken.",
          "Drop one that nothing needs: SELECT pg_drop_replication_slot('NAME');\nOr allow more. "
              + fixes.setAndRestart("max_replication_slots", settings.number("slots") + 4));
    } else if (!state.get().ours()) {
      findings.add(Finding.failed(slot.takenMessage(), ""));
    } else if (state.get().usable()) {
      findings.add(
          Finding.ok(
              "The replication slot %s holds back %,d bytes of log."
                  .formatted(server.slot(), state.get().heldBytes())));
    } else {
      findings.add(
          Finding.warning(
              "The replication slot "
                  + server.slot()
                  + " was invalidated, so every table will be copied again.",
              ""));
    }
    fixes.slotAtRisk(server.slot(), state.isPresent()).ifPresent(findings::add);
    if (settings.number("used_senders") < settings.number("senders")) {
      login();
    } else if (state.filter(found -> !found.reader().isEmpty()).isEmpty()) {
      findings.add(
          Finding.failed(
              "All " + settings.text("senders") + " WAL senders are taken.",
              fixes.setAndRestart("max_wal_senders", settings.number("senders") + 4)));
    }
  }

  /**
   * Tries a replication login. Hosted servers grant replication in ways of their own, so the
   * catalog cannot tell.
   */
  private void login() throws SQLException {
    try (SqlSession link = server.openForReplication()) {
      findings.add(server.transport("replication", link.connection()));
      findings.add(Finding.ok("The user may read the log."));
    } catch (SQLException e) {
      if (!String.valueOf(e.getSQLState()).matches("42501|28.*")) {
        throw e;
      }
      findings.add(
          Finding.failed(
              "The user " + settings.text("me") + " may not read the log.",
              fixes.grantReplication(settings.text("me"))));
    }
  }

  private void publication(PgPublication publication, PublicationAdvice advice)
      throws SQLException {
    String name = publication.name();
    if (publication.exists()) {
      findings.add(Finding.ok("The publication " + name + " exists."));
    } else {
      require(
          publication.own() && settings.is("may_create"),
          "The user may create the publication " + name + ".",
          publication.own()
              ? "The user may not create the publication " + name + "."
              : "There is no publication " + name + ".",
          publication.own()
              ? "%s\nOr let Combline keep its own, which also lets its user create schemas:\nGRANT CREATE ON DATABASE %s TO %s;"
                  .formatted(advice.byAdministrator(), settings.text("db"), settings.text("me"))
              : advice.create(name));
    }
    PublicationTrigger trigger = new PublicationTrigger(server);
    if (publication.own()
        && !trigger.exists(session)
        && (publication.exists() || !PublicationTrigger.mayManage(session))) {
      findings.add(
          Finding.warning(
              "A published table that loses its key refuses UPDATE and DELETE until Combline next runs, so a transaction that drops a key and then updates always fails.",
              "To rule that out, "
                  + fixes.installTrigger(session, settings.text("me"), trigger.statements())));
    }
  }
}
