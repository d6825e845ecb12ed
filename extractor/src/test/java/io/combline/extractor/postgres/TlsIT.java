package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsIT {
  private static PostgresSource source(Db db, String options) {
    return new PostgresSource(db.settings("postgres", options));
  }

  @Test
  void theUrlsOptionsHoldForTheLogToo(@TempDir Path folder) throws Exception {
    // MySQL makes a CA and a server's certificate when it first starts.
    String keys;
    String url =
        "jdbc:mariadb://127.0.0.1:"
            + TestServers.mysql().port()
            + "/?user=root&allowPublicKeyRetrieval=true";
    try (Connection mysql = DriverManager.getConnection(url);
        ResultSet found = mysql.createStatement().executeQuery("SELECT @@datadir")) {
      found.next();
      keys = found.getString(1);
    }
    String authority = "&sslrootcert=" + keys + "ca.pem";
    try (Database server =
            Database.postgres(
                TestServers.postgresHome(),
                folder,
                "--ssl=on",
                "--timezone=Asia/Kathmandu",
                "--ssl_cert_file=" + keys + "server-cert.pem",
                "--ssl_key_file=" + keys + "server-key.pem");
        Db db = new Db(server, "CREATE TABLE t (id int PRIMARY KEY)")) {
      try (Mirror mirror =
          new Mirror(db, db.sourceAs("postgres", "?sslmode=verify-ca" + authority))) {
        db.run("INSERT INTO t VALUES (1)");
        mirror.catchUp();
        assertThat(mirror.table("t").rows).hasSize(1);
        assertThat(db.value("SELECT ssl FROM pg_stat_ssl JOIN pg_stat_replication USING (pid)"))
            .isEqualTo("t");
        assertThat(mirror.source.check())
            .map(Finding::text)
            .filteredOn(
                text -> text.endsWith("uses TLSv1.3, and verifies the server's certificate."))
            .hasSize(2);
      }
      try (PostgresSource source = source(db, "?sslMode=verify-ca" + authority);
          Connection query = source.connector().connect();
          ResultSet zone = query.createStatement().executeQuery("SHOW timezone")) {
        assertThat(source.connector().transport(query).text()).contains("TLSv1.3");
        assertThat(zone.next() ? zone.getString(1) : "").isEqualTo("Asia/Kathmandu");
      }
      for (String untrusted :
          List.of(
              "?sslMode=verify-full" + authority,
              "?sslmode=verify-ca&sslrootcert=" + keys + "client-cert.pem")) {
        assertThatThrownBy(db.sourceAs("postgres", untrusted)::check)
            .hasMessageContaining("sslrootcert=FILE")
            .matches(e -> ((ComblineException) e).fault() == ComblineException.Fault.USER);
        assertThatThrownBy(source(db, untrusted).connector()::connect)
            .hasMessageMatching("(?s).*(PKIX|could not be verified).*");
      }
    }
  }
}
