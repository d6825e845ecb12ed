package io.combline.extractor.mysql.event;

import java.util.Arrays;
import java.util.BitSet;

/** The kinds of event that are understood, each with its codes on MySQL and MariaDB. */
public enum EventType {
  QUERY(2),
  COMPRESSED_QUERY(165),
  LOAD_QUERY(18),
  ROTATE(4),
  FORMAT(15),
  HEARTBEAT(27),
  XID(16),
  XA_PREPARE(38),
  TABLE_MAP(19),
  WRITE_ROWS(23, 30, 166, 169),
  UPDATE_ROWS(24, 31, 167, 170),
  PARTIAL_UPDATE_ROWS(39),
  DELETE_ROWS(25, 32, 168, 171),
  INCIDENT(26),
  GTID(33),
  ANONYMOUS_GTID(34),
  TAGGED_GTID(42),
  MARIADB_GTID(162),
  PAYLOAD(40),
  /**
   * Events about the file itself: a stop, the earlier GTIDs, a checkpoint or the start of
   * encryption.
   */
  FILE_NOTE(3, 35, 161, 163, 164),
  /** MariaDB's note of the statement whose rows follow. */
  ANNOTATION(160),
  /**
   * Events that we skip: a statement's variables, loaded file or text, and group replication's
   * bookkeeping.
   */
  CONTEXT(5, 9, 11, 13, 14, 17, 29, 36, 37),
  /** An event of an unknown kind whose header says that a reader may skip it. */
  IGNORABLE(28),
  UNKNOWN;

  private static final EventType[] BY_CODE = new EventType[256];

  static {
    Arrays.fill(BY_CODE, UNKNOWN);
    for (EventType type : values()) {
      type.codes.stream().forEach(code -> BY_CODE[code] = type);
    }
  }

  @SuppressWarnings("ImmutableEnumChecker") // Only the initializer above reads it.
  private final BitSet codes = new BitSet();

  EventType(int... codes) {
    Arrays.stream(codes).forEach(this.codes::set);
  }

  static EventType of(int code) {
    return BY_CODE[code];
  }

  boolean hasRows() {
    return this == WRITE_ROWS
        || this == UPDATE_ROWS
        || this == PARTIAL_UPDATE_ROWS
        || this == DELETE_ROWS;
  }

  public boolean isQuery() {
    return this == QUERY || this == COMPRESSED_QUERY || this == LOAD_QUERY;
  }
}
