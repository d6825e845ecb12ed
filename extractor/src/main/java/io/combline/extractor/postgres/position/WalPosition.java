package io.combline.extractor.postgres.position;

import io.combline.core.model.Position;
import io.combline.core.spi.LogGapException;
import io.combline.extractor.postgres.event.BeginMessage;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A position in one cluster's write-ahead log. Its stored text starts like {@code
 * 0/16B3748@7312345678901234567.1}.
 *
 * @param lsn every transaction whose commit record starts before this has been read
 * @param inserts is set if the log is read with the publication of inserts too
 * @param countedMicros the server's time up to which its statistics have been checked for changes
 *     of append-only tables, or zero if the source has none. Those statistics are not in the log.
 * @param unsettled whether the catalog shows a change that is not passed on yet, or has yet to be
 *     compared with a table that is followed
 * @param seen is set at the start of a copy, and says which transactions its rows include. An LSN
 *     cannot say that, since a commit is in the log a moment before reads see it.
 */
public record WalPosition(
    long lsn,
    Timeline timeline,
    Anchor anchor,
    Optional<Inserts> inserts,
    long countedMicros,
    boolean unsettled,
    Optional<PgSnapshot> seen) {
  /**
   * A timeline of a cluster.
   *
   * @param system the cluster's system identifier
   * @param startMicros when the server was started, or zero if that was not stored
   */
  public record Timeline(String system, long number, long startMicros) {
    public static Timeline of(SqlSession session) throws SQLException {
      SqlSession.Row row =
          session.row(
              """
              SELECT system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8) AS timeline,
                (extract(epoch FROM pg_postmaster_start_time()) * 1000000)::bigint AS start
              FROM pg_control_system()
              """);
      return new Timeline(
          row.text("system_identifier"),
          Long.parseLong(row.text("timeline"), 16),
          row.number("start"));
    }

    /**
     * Returns false if the server was restarted in between. It may then have been restored, and
     * lack what reads had shown.
     */
    public boolean sameRun(Timeline other) {
      return system.equals(other.system)
          && number == other.number
          && (startMicros == other.startMicros || startMicros == 0 || other.startMicros == 0);
    }
  }

  /**
   * Tells the log that we read from one that a restored server wrote at the same LSNs.
   *
   * @param slotStart where our slot began, or zero if that was not stored
   * @param commitLsn the LSN of the last transaction that the slot sent, or zero if there was none
   */
  public record Anchor(long slotStart, long commitLsn, long commitMicros) {
    public static final Anchor NONE = new Anchor(0, 0, 0);

    public Anchor after(BeginMessage transaction) {
      return new Anchor(slotStart, transaction.commitLsn(), transaction.epochMicros());
    }
  }

  /**
   * The use of a publication of inserts.
   *
   * @param publication its id
   * @param since the LSN from which the log has been read with it
   */
  public record Inserts(long publication, long since) {}

  private static final Pattern TEXT =
      Pattern.compile(
          """
          (?<lsn>%s)@(?<system>-?\\d+)\\.(?<timeline>\\d+)(?<unsettled>\\+?)(?:,start=(?<start>\\d+))?\
          (?:,slot=(?<slot>%1$s))?(?:,last=(?<last>%1$s)@(?<micros>\\d+))?\
          (?:,inserts=(?<publication>\\d+)@(?<since>%1$s))?(?:,counted=(?<counted>\\d+))?(?: (?<seen>\\S+))?\
          """
              .formatted("\\p{XDigit}+/\\p{XDigit}+"));

  public static WalPosition at(long lsn, Timeline timeline) {
    return new WalPosition(
        lsn, timeline, Anchor.NONE, Optional.empty(), 0, false, Optional.empty());
  }

  public static boolean accepts(Position position) {
    return TEXT.matcher(position.text()).matches();
  }

  public static WalPosition parse(Position position) {
    Matcher match = TEXT.matcher(position.text());
    if (!match.matches()) {
      throw new LogGapException("The stored position " + position + " is not one of PostgreSQL.");
    }
    return new WalPosition(
        lsn(match.group("lsn")),
        new Timeline(
            match.group("system"),
            numberOrZero(match.group("timeline")),
            numberOrZero(match.group("start"))),
        new Anchor(
            lsn(match.group("slot")),
            lsn(match.group("last")),
            numberOrZero(match.group("micros"))),
        Optional.ofNullable(match.group("publication"))
            .map(id -> new Inserts(numberOrZero(id), lsn(match.group("since")))),
        numberOrZero(match.group("counted")),
        !match.group("unsettled").isEmpty(),
        Optional.ofNullable(match.group("seen")).map(PgSnapshot::parse));
  }

  private static long numberOrZero(@Nullable String text) {
    return text == null ? 0 : Long.parseLong(text);
  }

  public static long lsn(@Nullable String text) {
    return text == null ? 0 : LogSequenceNumber.valueOf(text).asLong();
  }

  public static String print(long lsn) {
    return (Long.toHexString(lsn >>> Integer.SIZE) + "/" + Integer.toHexString((int) lsn))
        .toUpperCase(Locale.ROOT);
  }

  public WalPosition seeing(PgSnapshot visibility) {
    return new WalPosition(
        lsn, timeline, anchor, inserts, countedMicros, false, Optional.of(visibility));
  }

  WalPosition countedThrough(long micros) {
    return new WalPosition(lsn, timeline, anchor, inserts, micros, unsettled, seen);
  }

  public boolean reached(WalPosition goal) {
    return !unsettled
        && lsn >= goal.lsn
        && (countedMicros == 0 || countedMicros >= goal.countedMicros);
  }

  public Position toPosition() {
    return new Position(
        print(lsn)
            + "@"
            + timeline.system()
            + "."
            + timeline.number()
            + (unsettled ? "+" : "")
            + (timeline.startMicros() == 0 ? "" : ",start=" + timeline.startMicros())
            + (anchor.slotStart() == 0 ? "" : ",slot=" + print(anchor.slotStart()))
            + (anchor.commitLsn() == 0
                ? ""
                : ",last=" + print(anchor.commitLsn()) + "@" + anchor.commitMicros())
            + inserts
                .map(one -> ",inserts=" + one.publication() + "@" + print(one.since()))
                .orElse("")
            + (countedMicros == 0 ? "" : ",counted=" + countedMicros)
            + seen.map(one -> " " + one.text()).orElse(""));
  }
}
