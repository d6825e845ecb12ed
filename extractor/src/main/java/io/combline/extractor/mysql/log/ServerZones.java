package io.combline.extractor.mysql.log;

import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.follow.ZoneConverter;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Optional;

/** Asks the server whose log is read to convert a time. That reads no table of the user's. */
final class ServerZones implements ZoneConverter {
  private static final String CONVERT = "SELECT CAST(CONVERT_TZ('%s', '%s', '%s') AS CHAR)";

  private final SourceServer server;
  private final String identity;
  private final EventReader reader;

  ServerZones(SourceServer server, String identity, EventReader reader) {
    this.server = server;
    this.identity = identity;
    this.reader = reader;
  }

  @Override
  public Optional<LocalDateTime> convert(LocalDateTime time, String from, String to) {
    if (!(from + to).matches("[\\w/:+-]+")) {
      return Optional.empty();
    }
    String sql = CONVERT.formatted(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time), from, to);
    boolean system = from.equals("SYSTEM") || to.equals("SYSTEM");
    return server.poll(
        "convert a time from " + from + " to " + to,
        session ->
            session.identity().equals(identity) && (!system || wroteThisFile(session))
                ? Optional.of(session.value(sql))
                    .filter(text -> !text.isEmpty())
                    .map(text -> LocalDateTime.parse(text.replace(' ', 'T')))
                : Optional.empty());
  }

  /** A server takes its SYSTEM zone when it starts, so it may have had another before that. */
  private boolean wroteThisFile(SqlSession session) throws SQLException {
    return reader.fileCreated() >= session.startedSeconds();
  }
}
