package io.combline.extractor.mysql.check;

import io.combline.core.model.Finding;
import io.combline.extractor.mysql.server.ReplicaConnection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** Says whether each kind of connection is encrypted, as the server or the socket reports it. */
final class TransportCheck {
  private final SourceServer server;

  TransportCheck(SourceServer server) {
    this.server = server;
  }

  List<Finding> run(SqlSession session) throws SQLException {
    String queries = session.query("SHOW SESSION STATUS LIKE 'Ssl\\_version'").get(0).text(1);
    try (ReplicaConnection log = new ReplicaConnection(server)) {
      return List.of(
          finding("query", queries, log.isLoopback()),
          finding("log", log.tlsVersion(), log.isLoopback()));
    } catch (IOException e) {
      throw server.failures().of("read the log", e);
    }
  }

  private Finding finding(String which, String tlsVersion, boolean loopback) {
    String start = "The " + which + " connection to " + server.url();
    if (!tlsVersion.isEmpty()) {
      return Finding.ok(
          "%s uses %s, and verifies %s.".formatted(start, tlsVersion, server.url().verified()));
    }
    String text = start + " does not use TLS.";
    return loopback
        ? Finding.ok(text)
        : Finding.warning(
            text, "Give the server a certificate, and put sslMode=VERIFY_IDENTITY in the url.");
  }
}
