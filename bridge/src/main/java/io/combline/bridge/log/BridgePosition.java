package io.combline.bridge.log;

import io.combline.bridge.dialect.BridgeDialect;
import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.util.Digests;
import java.util.HashMap;
import java.util.Map;

/**
 * A position with all that a connector needs to resume there, so that one commit holds the rows,
 * the offset and the schema history. Its text is the five parts with spaces between them. The text
 * of a goal, from which nothing resumes, is the mark alone.
 *
 * @param server a digest of the server's id
 * @param filter a digest of the filter, since the history knows only the tables that it selects
 * @param history the schema history, as {@link StoredHistory} packs it
 */
public record BridgePosition(
    long mark, String server, String filter, String history, Map<String, ?> offset) {
  private static final int PARTS = 5;
  private static final int DIGEST_LENGTH = 16;

  public static Position goal(long mark) {
    return new Position(Long.toString(mark));
  }

  /**
   * A position without a mark, as of a source that has had only snapshots, is before all others.
   */
  public static long markOf(Position position) {
    if (!Character.isDigit(position.text().charAt(0))) {
      return -1;
    }
    int end = position.text().indexOf(' ');
    return Long.parseLong(end < 0 ? position.text() : position.text().substring(0, end));
  }

  public static boolean isOf(Position position, ServerIdentity identity) {
    String[] parts = position.text().split(" ", PARTS);
    return parts.length == PARTS && parts[1].equals(digest(identity.id()));
  }

  static String digest(String text) {
    return Digests.of(text).substring(0, DIGEST_LENGTH);
  }

  public static BridgePosition parse(Position position) {
    String[] parts = position.text().split(" ", PARTS);
    return new BridgePosition(
        Long.parseLong(parts[0]),
        parts[1],
        parts[2],
        parts[3],
        Documents.toMap(Documents.parse(parts[4])));
  }

  public Position toPosition() {
    return new Position(
        String.join(
            " ",
            Long.toString(mark),
            server,
            filter,
            history,
            Documents.text(Documents.of(offset))));
  }

  /** Moves to an offset between two transactions. */
  BridgePosition at(Map<String, ?> reached, BridgeDialect dialect, String newHistory) {
    Map<String, Object> kept = new HashMap<>(reached);
    // With these keys, a new connector would take itself to be within a transaction or a snapshot.
    kept.keySet()
        .removeIf(
            key ->
                key.startsWith("transaction_")
                    || key.equals("snapshot")
                    || key.equals("snapshot_completed")
                    || !dialect.keeps(key));
    return new BridgePosition(
        Math.max(mark, dialect.mark(reached)), server, filter, newHistory, kept);
  }
}
