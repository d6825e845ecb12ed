package io.combline.extractor.mysql.ddl;

import io.combline.extractor.mysql.event.QueryEvent;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.server.SqlSession;
import io.combline.extractor.mysql.value.Charsets;
import java.time.ZoneOffset;
import java.util.Optional;

/**
 * The settings that decided how the server parsed a statement: the session's SQL mode and character
 * set, and the server's version.
 *
 * @param exactText whether a string literal reaches a column without being converted on the way
 */
record ParserSettings(
    QueryEvent query, boolean mariaDb, int version, String charset, boolean exactText) {
  private static final int REAL_AS_FLOAT = 0;
  private static final int ANSI_QUOTES = 2;
  private static final int ORACLE = 9;
  private static final int MAXDB = 12;
  private static final int NO_BACKSLASH_ESCAPES = 20;
  private static final int STRICT_TRANS_TABLES = 21;
  private static final int STRICT_ALL_TABLES = 22;
  private static final int PAD_CHAR_TO_FULL_LENGTH = 31;
  private static final int EMPTY_STRING_IS_NULL = 32;

  static ParserSettings of(QueryEvent query, String serverVersion, Charsets charsets) {
    String client = charsets.name(query.clientCollation()).orElse("utf8mb4");
    // A string passes through the connection's character set on its way to a column.
    boolean exactText =
        charsets.name(query.connectionCollation()).filter(client::equals).isPresent()
            && !client.equals(CharacterSets.BINARY);
    return new ParserSettings(
        query,
        serverVersion.contains("MariaDB"),
        SqlSession.versionNumber(serverVersion),
        client,
        exactText);
  }

  /** Returns the settings for SQL that we have stored, which the session has not converted. */
  ParserSettings forStoredText() {
    return new ParserSettings(query, mariaDb, version, "utf8mb4", true);
  }

  private boolean has(int mode) {
    return (query.sqlMode() >> mode & 1) != 0;
  }

  boolean realIsFloat() {
    return has(REAL_AS_FLOAT);
  }

  boolean ansiQuotes() {
    return has(ANSI_QUOTES);
  }

  boolean backslashEscapes() {
    return !has(NO_BACKSLASH_ESCAPES);
  }

  /** Returns whether an ALTER of an InnoDB table fails instead of changing a value. */
  boolean strict() {
    return has(STRICT_TRANS_TABLES) || has(STRICT_ALL_TABLES);
  }

  /** Returns whether the SQL mode gives types or literals unusual meanings, as ORACLE does. */
  boolean changesMeanings() {
    return has(PAD_CHAR_TO_FULL_LENGTH)
        || (mariaDb && (has(ORACLE) || has(MAXDB) || has(EMPTY_STRING_IS_NULL)));
  }

  /** Returns the session's time zone, if it is a fixed offset. */
  Optional<ZoneOffset> zone() {
    return Optional.of(query.timeZone().equals("UTC") ? "+00:00" : query.timeZone())
        .filter(zone -> zone.matches("[-+]\\d\\d:\\d\\d"))
        .map(ZoneOffset::of);
  }
}
