package io.combline.extractor.mysql.position;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.extractor.mysql.server.SqlFailures;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Asks a server where its log stands. */
public final class LogStatus {
  private static final Duration COMMIT_WAIT = Duration.ofSeconds(30);
  private static final Duration XA_COMMIT_WAIT = Duration.ofMillis(500);
  private static final int POLL_MILLIS = 2;
  private static final int FIRST_WITH_BINARY_LOG_STATUS = 80_200;

  private interface Condition {
    boolean holds() throws SQLException;
  }

  private final SqlSession session;

  public LogStatus(SqlSession session) {
    this.session = session;
  }

  /** The file, the offset, and the lists of databases to log and to ignore. */
  public SqlSession.Row row() throws SQLException {
    boolean renamed = !session.isMariaDb() && session.version() >= FIRST_WITH_BINARY_LOG_STATUS;
    List<SqlSession.Row> rows =
        session.query(renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS");
    if (rows.isEmpty()) {
      throw new SQLException("the binary log is off");
    }
    return rows.get(0);
  }

  public BinlogPosition end() throws SQLException {
    // In this order, every transaction in the set is before the place.
    Gtids gtids = gtids();
    return new BinlogPosition(session.identity(), endPlace(), gtids, null);
  }

  private FileOffset endPlace() throws SQLException {
    SqlSession.Row row = row();
    return new FileOffset(row.text(0), row.number(1));
  }

  /** The end of each log file, oldest first. */
  public List<FileOffset> files() throws SQLException {
    return session.query("SHOW BINARY LOGS").stream()
        .map(row -> new FileOffset(row.text(0), row.number(1)))
        .toList();
  }

  public @Nullable Gtids gtids() throws SQLException {
    if (session.isMariaDb()) {
      return MariaDbGtids.parse(session.value("SELECT @@global.gtid_binlog_state"));
    }
    return session.variable("gtid_mode").equals("ON")
        ? MySqlGtids.parse(session.value("SELECT @@global.gtid_executed"))
        : null;
  }

  /** Whether the server has applied everything before a position of any server. */
  public boolean has(BinlogPosition position) throws SQLException {
    Gtids wanted = position.gtids();
    Gtids applied = applied();
    return (wanted == null || applied == null)
        ? position.server().equals(session.identity())
        : applied.covers(wanted);
  }

  /** As {@link #gtids}, with what a replica that was set up from a backup has never logged. */
  public @Nullable Gtids applied() throws SQLException {
    Gtids logged = gtids();
    if (logged instanceof MariaDbGtids state) {
      return MariaDbGtids.parse(
          state + "," + new ReplicationStatus(session).applied().without(state));
    }
    return logged;
  }

  /** The transactions that come before the log's oldest file. */
  public Gtids purged() throws SQLException {
    if (!session.isMariaDb()) {
      return MySqlGtids.parse(session.value("SELECT @@global.gtid_purged"));
    }
    String oldest = HexFormat.of().formatHex(files().get(0).file().getBytes(UTF_8));
    return MariaDbGtids.parse(
        session.value(
            "SELECT BINLOG_GTID_POS(X'%s', %d)".formatted(oldest, FileOffset.FILE_START)));
  }

  /** A position before which reads see every transaction. */
  public BinlogPosition visible(Optional<BinlogPosition> notBefore) throws SQLException {
    if (notBefore.isPresent()) {
      require(() -> has(notBefore.get()), "it lacks transactions that were already read");
    }
    MariaDbGtids unlogged = unlogged();
    BinlogPosition end = end();
    // MySQL adds a transaction to gtid_executed only once it is visible.
    if (session.isMariaDb()) {
      require(() -> !committedPlace().isBefore(end.place()), "a commit does not finish");
    } else if (end.gtids() == null) {
      awaitAnonymousCommits(end.place());
    }
    awaitXaCommits();
    return end.withUnlogged(unlogged);
  }

  /** For {@link BinlogPosition#unlogged}. */
  public @Nullable MariaDbGtids unlogged() throws SQLException {
    return session.isMariaDb() ? new ReplicationStatus(session).unlogged() : null;
  }

  private FileOffset committedPlace() throws SQLException {
    Map<String, String> status = session.pairs("SHOW STATUS LIKE 'binlog\\_snapshot\\_%'");
    return new FileOffset(
        Objects.requireNonNull(status.get("binlog_snapshot_file")),
        Long.parseLong(Objects.requireNonNull(status.get("binlog_snapshot_position"))));
  }

  /**
   * Commits finish in log order. So all before the place have finished once no more are in progress
   * than were logged after it, and each move of the log's end is at least one of those.
   */
  private void awaitAnonymousCommits(FileOffset place) throws SQLException {
    Set<FileOffset> ends = new HashSet<>(Set.of(place));
    require(
        () -> {
          ends.add(endPlace());
          return Long.parseLong(session.status("Ongoing_anonymous_transaction_count"))
              < ends.size();
        },
        "a commit does not finish");
  }

  /**
   * An XA COMMIT is logged a moment before it takes effect. A transaction that stays prepared needs
   * no wait: the log gives its rows where it commits, which is after the position.
   */
  private void awaitXaCommits() throws SQLException {
    try {
      Set<SqlSession.Row> prepared = new HashSet<>(session.query("XA RECOVER"));
      await(
          XA_COMMIT_WAIT,
          () -> {
            if (!prepared.isEmpty()) {
              prepared.retainAll(session.query("XA RECOVER"));
            }
            return prepared.isEmpty();
          });
    } catch (SQLException e) {
      // Only MySQL can refuse, and its own account of commits in progress includes these.
      if (session.isMariaDb() || !deniesXaRecover(e)) {
        throw e;
      }
    }
  }

  public static boolean deniesXaRecover(SQLException failure) {
    return SqlFailures.denied(failure) || "XAE03".equals(failure.getSQLState());
  }

  private static void require(Condition condition, String otherwise) throws SQLException {
    if (!await(COMMIT_WAIT, condition)) {
      throw new SQLException(otherwise, "08000");
    }
  }

  private static boolean await(Duration limit, Condition condition) throws SQLException {
    long deadline = System.nanoTime() + limit.toNanos();
    while (!condition.holds()) {
      if (System.nanoTime() > deadline) {
        return false;
      }
      try {
        Thread.sleep(POLL_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new SQLException("the wait was interrupted", "08000", e);
      }
    }
    return true;
  }
}
