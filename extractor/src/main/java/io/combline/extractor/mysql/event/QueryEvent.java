package io.combline.extractor.mysql.event;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.extractor.mysql.server.RowTooLargeException;
import java.util.HashSet;
import java.util.OptionalInt;
import java.util.Set;

/** A statement in the log, with the settings of the session that ran it. */
public final class QueryEvent {
  private static final byte[] BEGIN = "BEGIN".getBytes(US_ASCII);
  private static final int LOAD_HEADER_BYTES = 13;
  private static final int USES_TEMPORARY_TABLE = 0x04;
  private static final int MARIADB_EXPLICIT_TIMESTAMPS = 1 << 24;
  private static final int NO_FOREIGN_KEY_CHECKS = 1 << 26;
  private static final int ALTER_STARTS_OR_ROLLS_BACK = 2 | 8;
  private static final int TOO_MANY_DATABASES = 254;

  private final boolean onTemporaryTable;
  private final boolean failed;
  private final String database;
  private final byte[] text;
  private final Set<String> accessedDatabases = new HashSet<>();
  private final long seconds;
  private OptionalInt micros = OptionalInt.empty();
  private long sqlMode;
  private int clientCollation;
  private int connectionCollation;
  private String timeZone = "";
  private boolean explicitTimestamps;
  private boolean checksForeignKeys = true;
  private boolean hasXid;
  private boolean oversized;
  private boolean withoutEffect;

  public QueryEvent(Event event) {
    seconds = event.seconds();
    onTemporaryTable = (event.flags() & USES_TEMPORARY_TABLE) != 0;
    if (event.isOversized()) {
      failed = false;
      database = "";
      text = skipText();
      return;
    }
    Bytes body = event.body();
    body.skip(8);
    int databaseLength = body.u8();
    failed = body.u16() != 0;
    int settingsLength = body.u16();
    body.skip(event.type() == EventType.LOAD_QUERY ? LOAD_HEADER_BYTES : 0);
    Bytes settings = body.slice(settingsLength);
    while (settings.hasMore()) {
      readSetting(settings);
    }
    database = body.text(databaseLength);
    body.skip(1);
    text = event.type() == EventType.COMPRESSED_QUERY ? unpack(body) : body.takeRest();
  }

  private byte[] unpack(Bytes body) {
    try {
      Bytes plain = Zlib.unpack(body, 1);
      return plain.end() - plain.at() > Event.MAX_STATEMENT_BYTES ? skipText() : plain.takeRest();
    } catch (RowTooLargeException e) {
      return skipText();
    }
  }

  private byte[] skipText() {
    oversized = true;
    return new byte[0];
  }

  /** Returns whether the statement is too large for the heap. Its text is then empty. */
  public boolean isOversized() {
    return oversized;
  }

  /** Recognizes BEGIN without parsing the event, since it comes before nearly every transaction. */
  public static boolean isBegin(Event event) {
    if (event.type() != EventType.QUERY || event.isOversized()) {
      return false;
    }
    Bytes body = event.body();
    body.skip(8);
    int databaseLength = body.u8();
    body.skip(2);
    body.skip(body.u16() + databaseLength + 1L);
    return body.restEquals(BEGIN);
  }

  private void readSetting(Bytes settings) {
    switch (settings.u8()) {
      case 0 -> {
        long options = settings.number(4);
        explicitTimestamps = (options & MARIADB_EXPLICIT_TIMESTAMPS) != 0;
        checksForeignKeys = (options & NO_FOREIGN_KEY_CHECKS) == 0;
      }
      case 1 -> sqlMode = settings.number(8);
      case 3, 10 -> settings.skip(4);
      case 4 -> {
        clientCollation = settings.u16();
        connectionCollation = settings.u16();
        settings.skip(2);
      }
      case 5 -> timeZone = settings.text(settings.u8());
      case 6 -> settings.skip(settings.u8());
      case 7, 8, 18 -> settings.skip(2);
      case 9 -> settings.skip(8);
      case 11 -> {
        settings.skip(settings.u8());
        settings.skip(settings.u8());
      }
      case 12 -> readDatabases(settings);
      case 13, 128 -> micros = OptionalInt.of((int) settings.number(3) % 1_000_000);
      case 16 -> explicitTimestamps = settings.u8() != 0;
      case 17, 129 -> hasXid = settings.number(8) != 0;
      case 19, 20 -> settings.skip(1);
      case 130 -> {
        withoutEffect = (settings.u8() & ALTER_STARTS_OR_ROLLS_BACK) != 0;
        settings.rest();
      }
      case 131 -> settings.skip(settings.u8() * 4L);
      // The length of an unknown setting is unknown too. Servers write new settings last, so the
      // rest can be skipped.
      default -> settings.rest();
    }
  }

  private void readDatabases(Bytes settings) {
    int count = settings.u8();
    for (int i = 0; i < count && count != TOO_MANY_DATABASES; i++) {
      int from = settings.at();
      int length = 0;
      while (settings.u8() != 0) {
        length++;
      }
      accessedDatabases.add(new String(settings.array(), from, length, UTF_8));
    }
  }

  /** Returns the statement in the client's character set. */
  public byte[] text() {
    return text;
  }

  /** Returns enough of the text to recognize the statements that the server writes itself. */
  public String opening() {
    return new String(text, 0, Math.min(text.length, 1024), UTF_8);
  }

  /** Returns the session's current database, or "" if it had none. */
  public String database() {
    return database;
  }

  /**
   * Returns the databases that the statement, its triggers and its functions read or wrote. Only
   * MySQL logs them.
   */
  public Set<String> accessedDatabases() {
    return accessedDatabases;
  }

  /** Returns when the statement began by its session's clock, in seconds since 1970. */
  public long seconds() {
    return seconds;
  }

  /** Returns the microseconds of that time, which are logged only if the statement used them. */
  public OptionalInt micros() {
    return micros;
  }

  public long sqlMode() {
    return sqlMode;
  }

  public int clientCollation() {
    return clientCollation;
  }

  public int connectionCollation() {
    return connectionCollation;
  }

  /** Returns the session's time zone, or "" if the statement did not depend on it. */
  public String timeZone() {
    return timeZone;
  }

  /** Returns the session's {@code explicit_defaults_for_timestamp}. */
  public boolean explicitTimestamps() {
    return explicitTimestamps;
  }

  /** Returns the session's {@code foreign_key_checks}. */
  public boolean checksForeignKeys() {
    return checksForeignKeys;
  }

  /** Returns whether the statement has an XID, which DDL has only if it changed something. */
  public boolean hasXid() {
    return hasXid;
  }

  /**
   * Returns whether this is the start or the rollback of one of MariaDB's two-phase ALTERs. Neither
   * changes the table.
   */
  public boolean withoutEffect() {
    return withoutEffect;
  }

  /**
   * Returns whether the statement's effect is in doubt, because a name in it may be a temporary
   * table's or because it failed partway.
   */
  public boolean doubtful() {
    return onTemporaryTable || failed;
  }
}
