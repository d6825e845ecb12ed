package io.combline.extractor.mysql.position;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.extractor.mysql.server.SqlFailures;
import io.combline.extractor.mysql.server.SqlLiterals;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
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

  /**
   * The log's end and its filter.
   *
   * @param only the value of binlog-do-db
   * @param ignored the value of binlog-ignore-db
   */
  public record Summary(FileOffset end, String only, String ignored) {}

  public Summary summary() throws SQLException {
    boolean renamed = !session.isMariaDb() && session.version() >= FIRST_WITH_BINARY_LOG_STATUS;
    List<SqlSession.Row> rows =
        session.query(renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS");
    if (rows.isEmpty()) {
      throw new SQLException("the binary log is off");
    }
    SqlSession.Row row = rows.get(0);
    return new Summary(new FileOffset(row.text(0), row.number(1)), row.text(2), row.text(3));
  }

  public BinlogPosition end() throws SQLException {
    // The GTIDs are read first, so that every transaction among them comes before the offset.
    Gtids gtids = gtids();
    return new BinlogPosition(session.identity(), endOffset(), gtids, null);
  }

  private FileOffset endOffset() throws SQLException {
    return summary().end();
  }

  /** Returns the end of each log file, oldest first. */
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

  /**
   * Returns whether the server has applied everything before a position, which may come from
   * another server.
   */
  public boolean has(BinlogPosition position) throws SQLException {
    Gtids wanted = position.gtids();
    Gtids applied = applied();
    return (wanted == null || applied == null)
        ? position.server().equals(session.identity())
        : applied.covers(wanted);
  }

  /**
   * Returns {@link #gtids}, plus the transactions that a replica got from a backup and so never
   * logged.
   */
  public @Nullable Gtids applied() throws SQLException {
    Gtids logged = gtids();
    if (logged instanceof MariaDbGtids state) {
      return MariaDbGtids.parse(
          state + "," + new ReplicationStatus(session).applied().without(state));
    }
    return logged;
  }

  /** Returns the transactions that come before the log's oldest file. */
  public Gtids purged() throws SQLException {
    if (!session.isMariaDb()) {
      return MySqlGtids.parse(session.value("SELECT @@global.gtid_purged"));
    }
    String oldest = SqlLiterals.bytes(files().get(0).file().getBytes(UTF_8));
    return MariaDbGtids.parse(
        session.value("SELECT BINLOG_GTID_POS(%s, %d)".formatted(oldest, FileOffset.FILE_START)));
  }

  /**
   * Returns a position such that reads see every transaction before it. A commit is logged a moment
   * before it is visible, so this may wait.
   */
  public BinlogPosition visible(Optional<BinlogPosition> notBefore) throws SQLException {
    if (notBefore.isPresent()) {
      require(() -> has(notBefore.get()), "it lacks transactions that were already read");
    }
    MariaDbGtids unlogged = unlogged();
    BinlogPosition end = end();
    // MySQL adds a transaction to gtid_executed only once it is visible.
    if (session.isMariaDb()) {
      require(() -> !committedOffset().isBefore(end.fileOffset()), "a commit does not finish");
    } else if (end.gtids() == null) {
      awaitAnonymousCommits(end.fileOffset());
    }
    awaitXaCommits();
    return end.withUnlogged(unlogged);
  }

  /** Returns the value for {@link BinlogPosition#unlogged}. */
  public @Nullable MariaDbGtids unlogged() throws SQLException {
    return session.isMariaDb() ? new ReplicationStatus(session).unlogged() : null;
  }

  private FileOffset committedOffset() throws SQLException {
    Map<String, String> status = session.pairs("SHOW STATUS LIKE 'binlog\\_snapshot\\_%'");
    return new FileOffset(
        Objects.requireNonNull(status.get("binlog_snapshot_file")),
        Long.parseLong(Objects.requireNonNull(status.get("binlog_snapshot_position"))));
  }

  /**
   * Waits until the commits before an offset are visible, on a MySQL without GTIDs. Commits finish
   * in log order. So the earlier ones have finished once no more commits are in progress than were
   * logged after the offset. Each move of the log's end that we see counts as at least one later
   * commit.
   */
  private void awaitAnonymousCommits(FileOffset fileOffset) throws SQLException {
    Set<FileOffset> ends = new HashSet<>(Set.of(fileOffset));
    require(
        () -> {
          ends.add(endOffset());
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
      // Only MySQL can refuse XA RECOVER, and there the wait for commits in progress has already
      // covered XA commits.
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
