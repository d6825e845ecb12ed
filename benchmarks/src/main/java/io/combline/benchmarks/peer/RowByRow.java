package io.combline.benchmarks.peer;

import io.combline.core.model.TypedRow;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.Operation;

/**
 * Applies a sysbench-like table's changes with a prepared statement for each, as a row applier
 * does.
 */
public final class RowByRow {
  private RowByRow() {}

  /**
   * Closes the connection, and gives the number of statements.
   *
   * @param autoCommit false to commit where the source did
   */
  public static int apply(
      Connection connection, String table, List<TypedRow> lines, boolean autoCommit)
      throws SQLException {
    int statements = 0;
    try (connection;
        PreparedStatement insert =
            connection.prepareStatement(
                "INSERT INTO " + table + " (k, c, pad, id) VALUES (?, ?, ?, ?)");
        PreparedStatement update =
            connection.prepareStatement(
                "UPDATE " + table + " SET k = ?, c = ?, pad = ? WHERE id = ?");
        PreparedStatement delete =
            connection.prepareStatement("DELETE FROM " + table + " WHERE id = ?")) {
      connection.setAutoCommit(autoCommit);
      for (int next = 0; next < lines.size(); statements++) {
        TypedRow line = lines.get(next++);
        if (line.operation() == TypedRow.Operation.INSERT) {
          write(insert, line);
        } else if (next < lines.size()
            && lines.get(next).operation() == TypedRow.Operation.INSERT
            && number(lines.get(next), 0) == number(line, 0)) {
          write(update, lines.get(next++));
        } else {
          delete.setInt(1, number(line, 0));
          delete.executeUpdate();
        }
        if (!autoCommit && (next == lines.size() || lines.get(next).seqno() != line.seqno())) {
          connection.commit();
        }
      }
    }
    return statements;
  }

  /** Does the same in Kudu, and waits for each answer. The lines must be those of whole updates. */
  public static void update(KuduClient kudu, String name, List<TypedRow> lines)
      throws KuduException {
    KuduTable table = kudu.openTable(name);
    KuduSession session = kudu.newSession();
    for (TypedRow line : lines) {
      if (line.operation() == TypedRow.Operation.INSERT) {
        Operation upsert = table.newUpsert();
        for (int i = 0; i < line.values().length; i++) {
          upsert.getRow().addObject(i, line.values()[i]);
        }
        session.apply(upsert);
      }
    }
    session.close();
  }

  private static void write(PreparedStatement statement, TypedRow row) throws SQLException {
    statement.setInt(1, number(row, 1));
    statement.setString(2, (String) row.values()[2]);
    statement.setString(3, (String) row.values()[3]);
    statement.setInt(4, number(row, 0));
    statement.executeUpdate();
  }

  private static int number(TypedRow row, int column) {
    return (Integer) Objects.requireNonNull(row.values()[column]);
  }
}
