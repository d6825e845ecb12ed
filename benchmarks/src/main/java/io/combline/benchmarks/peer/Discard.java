package io.combline.benchmarks.peer;

import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.extractor.mysql.server.ReplicaConnection;
import io.combline.extractor.mysql.server.SourceServer;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOut;

/** Reads a source's log or rows as fast as the server sends them, and keeps nothing. */
public final class Discard {
  private static final int END_OF_LOG = 0xFE;

  /** COPY's binary format has a header in front of its first row, and one in front of each. */
  private static final int FILE_HEADER_BYTES = 19;

  private static final int ROW_HEADER_BYTES = 6;

  private static final Stopwatch STOPWATCH = new Stopwatch();

  private Discard() {}

  /**
   * Takes: what to read, port, rows to expect, the table or slot, a storage, and how many bytes to
   * write there meanwhile.
   */
  public static void main(String[] args) throws Exception {
    String mysql =
        "jdbc:mariadb://127.0.0.1:"
            + args[1]
            + "/?user=root&sslMode=DISABLED&allowPublicKeyRetrieval=true";
    String postgres = "jdbc:postgresql://127.0.0.1:" + args[1] + "/postgres?user=postgres";
    long expected = Long.parseLong(args[2]);
    Filler filler = new Filler(args[4]);
    long bytes = Long.parseLong(args[5]);
    CompletableFuture<?> written = STOPWATCH.started().thenCompose(unused -> filler.start(bytes));
    boolean whole =
        switch (args[0]) {
          case "mysql-log" -> binlog(mysql);
          case "mysql-rows" -> select(mysql, args[3]) == expected;
          case "postgres-log" -> wal(postgres, args[3]) == expected;
          default -> copy(postgres, args[3]) == expected;
        };
    written.join();
    STOPWATCH.finish(whole);
  }

  private static boolean binlog(String url) throws IOException {
    SourceServer server =
        new SourceServer(
            new SourceSettings("discard", url, "root", "", TableFilter.of(List.of(), List.of())));
    try (ReplicaConnection connection = new ReplicaConnection(server)) {
      InputStream in =
          new BufferedInputStream(new Patient(connection.fromOffset("", 4, true)), 1 << 19);
      STOPWATCH.startOnce();
      while (true) {
        int length = in.read() | in.read() << 8 | in.read() << 16;
        in.skipNBytes(1);
        int kind = in.read();
        if (kind != 0) {
          return kind == END_OF_LOG;
        }
        in.skipNBytes(length - 1);
      }
    }
  }

  /** Reads on through the short timeout of a log connection. */
  private static final class Patient extends FilterInputStream {
    Patient(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] into, int from, int most) throws IOException {
      while (true) {
        try {
          return in.read(into, from, most);
        } catch (SocketTimeoutException e) {
          // The server is busy.
        }
      }
    }

    @Override
    public long skip(long count) {
      return 0;
    }
  }

  private static long select(String url, String table) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.setFetchSize(1000);
      STOPWATCH.startOnce();
      ResultSet results = statement.executeQuery("SELECT * FROM " + table);
      long rows = 0;
      while (results.next()) {
        rows++;
      }
      return rows;
    }
  }

  /** Reads batches by SQL, which the server sends far faster than its stream. */
  private static long wal(String url, String slot) throws SQLException {
    String batch =
        """
        COPY (SELECT data FROM pg_logical_slot_get_binary_changes('%s', NULL, 500000,
          'proto_version', '1', 'publication_names', 'peers')) TO STDOUT (FORMAT binary)
        """
            .formatted(slot);
    try (Connection connection = DriverManager.getConnection(url)) {
      CopyManager copies = connection.unwrap(PGConnection.class).getCopyAPI();
      STOPWATCH.startOnce();
      long changes = 0;
      long before;
      do {
        before = changes;
        CopyOut rows = copies.copyOut(batch);
        int start = FILE_HEADER_BYTES + ROW_HEADER_BYTES;
        for (byte[] row = rows.readFromCopy(); row != null; row = rows.readFromCopy()) {
          changes += start < row.length && "IUD".indexOf(row[start]) >= 0 ? 1 : 0;
          start = ROW_HEADER_BYTES;
        }
      } while (changes > before);
      return changes;
    }
  }

  private static long copy(String url, String table) throws SQLException, IOException {
    try (Connection connection = DriverManager.getConnection(url)) {
      STOPWATCH.startOnce();
      return connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyOut("COPY " + table + " TO STDOUT", OutputStream.nullOutputStream());
    }
  }
}
