package io.combline.extractor.mysql.position;

import io.combline.core.model.Position;
import io.combline.core.spi.LogGapException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A point between two transactions in the binary log, and its stored text.
 *
 * @param server the UUID or id of the server whose files {@code fileOffset} refers to
 * @param gtids is null if the server has no GTIDs. In a position that a server reported, they may
 *     lack commits that were in progress just before the offset.
 * @param signature is null unless the log was read up to this position
 * @param unlogged what a MariaDB had by then replicated without logging it, or null if unknown
 * @param lastStatementSeconds when the last transaction that was read from a MariaDB began, or zero
 *     if unknown
 */
public record BinlogPosition(
    String server,
    FileOffset fileOffset,
    @Nullable Gtids gtids,
    @Nullable FileSignature signature,
    @Nullable MariaDbGtids unlogged,
    long lastStatementSeconds) {
  private static final Pattern TEXT =
      Pattern.compile(
          "(.+\\.\\d+):(\\d+) server=(\\S+)(?: (gtids|state)=([\\w:,-]*))?"
              + "(?: mark=(\\d+):(\\d+):(\\d+)( aligned)?)?(?: unlogged=([\\d,-]*))?(?: at=(\\d+))?");

  /**
   * Tells a log file from a later one of the same name, as after a reset.
   *
   * @param fileCreated when the file was created, in seconds since 1970
   * @param offset where an event of the last transaction starts, or 0 if the file had none
   * @param checksum the CRC of that event
   * @param aligned whether the position's offset and its GTIDs divide the log at the same point.
   *     After a failover, transactions that were read from the old server may follow the offset.
   */
  public record FileSignature(long fileCreated, long offset, long checksum, boolean aligned) {}

  public BinlogPosition(
      String server,
      FileOffset fileOffset,
      @Nullable Gtids gtids,
      @Nullable FileSignature signature) {
    this(server, fileOffset, gtids, signature, null, 0);
  }

  public BinlogPosition withUnlogged(@Nullable MariaDbGtids known) {
    return new BinlogPosition(server, fileOffset, gtids, signature, known, lastStatementSeconds);
  }

  /** Returns false for a position of another kind of source. */
  public static boolean accepts(Position position) {
    return TEXT.matcher(position.text()).matches();
  }

  public static BinlogPosition parse(Position position) {
    Matcher parts = TEXT.matcher(position.text());
    if (!parts.matches()) {
      throw new LogGapException("The position " + position + " is not one in a binary log.");
    }
    Gtids gtids = null;
    if (parts.group(4) != null) {
      String text = parts.group(5);
      gtids = parts.group(4).equals("gtids") ? MySqlGtids.parse(text) : MariaDbGtids.parse(text);
    }
    FileSignature signature =
        parts.group(6) == null
            ? null
            : new FileSignature(
                number(parts, 6), number(parts, 7), number(parts, 8), parts.group(9) != null);
    return new BinlogPosition(
        parts.group(3),
        new FileOffset(parts.group(1), number(parts, 2)),
        gtids,
        signature,
        parts.group(10) == null ? null : MariaDbGtids.parse(parts.group(10)),
        parts.group(11) == null ? 0 : number(parts, 11));
  }

  private static long number(Matcher parts, int group) {
    return Long.parseLong(parts.group(group));
  }

  public Position toPosition() {
    StringBuilder text = new StringBuilder().append(fileOffset).append(" server=").append(server);
    if (gtids != null) {
      text.append(gtids instanceof MySqlGtids ? " gtids=" : " state=").append(gtids);
    }
    if (signature != null) {
      text.append(
          " mark="
              + signature.fileCreated()
              + ":"
              + signature.offset()
              + ":"
              + signature.checksum()
              + (signature.aligned() ? " aligned" : ""));
    }
    if (unlogged != null) {
      text.append(" unlogged=").append(unlogged);
    }
    if (lastStatementSeconds != 0) {
      text.append(" at=").append(lastStatementSeconds);
    }
    return new Position(text.toString());
  }

  /** Returns whether a reader that is here has read everything before the goal. */
  public boolean reached(BinlogPosition goal) {
    boolean bothHaveGtids = gtids != null && goal.gtids != null;
    if (server.equals(goal.server) && (signature != null || !bothHaveGtids)) {
      return !fileOffset.isBefore(goal.fileOffset);
    }
    return gtids != null && goal.gtids != null && gtids.covers(goal.gtids);
  }

  /**
   * Returns whether a transaction comes before this position.
   *
   * @param origin is "" if the transaction has no GTID
   */
  public boolean includes(String onServer, FileOffset start, String origin, long number) {
    if (gtids != null && !origin.isEmpty()) {
      return gtids.has(origin, number);
    }
    return server.equals(onServer) && start.isBefore(fileOffset);
  }
}
