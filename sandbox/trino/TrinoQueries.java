import io.trino.plugin.hive.HivePlugin;
import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.server.testing.TestingTrinoServer;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Starts Trino, and runs each line of its input as a statement. An answer has a line of names, one
 * of types and one for each row, with each text in hexadecimal. It ends with "OK" and the
 * milliseconds, or with "FAILED" and the cause.
 */
public final class TrinoQueries {
  /** Trino sends System.out to its log. */
  private static final PrintStream OUT = new PrintStream(new FileOutputStream(FileDescriptor.out));

  private TrinoQueries() {}

  public static void main(String[] args) {
    try (TestingTrinoServer server = TestingTrinoServer.builder().build()) {
      server.installPlugin(new IcebergPlugin());
      server.installPlugin(new HivePlugin());
      Connection trino =
          DriverManager.getConnection("jdbc:trino://" + server.getAddress(), "analyst", null);
      new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
          .lines()
          .forEach(sql -> OUT.println(answer(trino, sql)));
    } catch (Exception e) {
      e.printStackTrace();
    }
    System.exit(0);
  }

  private static String answer(Connection trino, String sql) {
    long began = System.currentTimeMillis();
    try (Statement statement = trino.createStatement()) {
      if (statement.execute(sql)) {
        print(statement.getResultSet());
      }
      return "OK " + (System.currentTimeMillis() - began);
    } catch (SQLException e) {
      e.printStackTrace();
      return "FAILED " + e.getMessage().replace('\n', ' ');
    }
  }

  private static void print(ResultSet rows) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    int width = columns.getColumnCount();
    print(width, columns::getColumnName);
    print(width, columns::getColumnTypeName);
    while (rows.next()) {
      print(
          width,
          i ->
              columns.getColumnType(i) == Types.VARBINARY && rows.getBytes(i) != null
                  ? HexFormat.of().withUpperCase().formatHex(rows.getBytes(i))
                  : rows.getString(i));
    }
  }

  private interface Texts {
    String of(int column) throws SQLException;
  }

  private static void print(int width, Texts texts) throws SQLException {
    List<String> line = new ArrayList<>();
    for (int i = 1; i <= width; i++) {
      String text = texts.of(i);
      line.add(
          text == null ? "NULL" : HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8)));
    }
    OUT.println(String.join(",", line));
  }
}
