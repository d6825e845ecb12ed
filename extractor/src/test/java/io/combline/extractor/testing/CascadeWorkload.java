package io.combline.extractor.testing;

import static io.combline.extractor.testing.RandomGraph.names;
import static java.util.stream.Collectors.joining;

import io.combline.extractor.testing.RandomGraph.Field;
import io.combline.extractor.testing.RandomGraph.Link;
import io.combline.extractor.testing.RandomGraph.Node;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Makes a random {@link RandomGraph} in a connection's current database, fills it, and then changes
 * its rows and its foreign keys. The same seed gives the same statements. The server refuses many
 * changes, such as those that a RESTRICT forbids, and that is part of the workload.
 */
public final class CascadeWorkload implements Generator {
  private static final int MOST_TABLES = 10;
  private static final int MOST_LINKS = 4;
  private static final int FIRST_INSERTS = 12;
  private static final int NO_SUCH_TABLE = 1146;

  private final Connection connection;
  private final Random random;
  private final RandomValues choices;
  private final RandomGraph graph;
  private final List<String> accepted = new ArrayList<>();
  private boolean partialImages;
  private long cascadedRows;

  /**
   * @param connection as a user who may set binlog_row_image; the workload changes its settings
   */
  public CascadeWorkload(Connection connection, long seed) throws SQLException {
    this.connection = connection;
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.choices = new RandomValues(random);
    this.graph = new RandomGraph(random);
    run("/*!80400 SET restrict_fk_on_non_standard_key = OFF */");
    for (int left = 5 + random.nextInt(4); left > 0; left--) {
      addTable();
    }
    if (random.nextBoolean()) {
      run(graph.addLink(graph.tables().get(0), table()));
    }
  }

  @Override
  public List<String> statements() {
    return List.copyOf(accepted);
  }

  /** Whether the graph has one of the shapes whose cascades may cost a copy. */
  public boolean mayCostCopies() {
    return graph.mayCostCopies();
  }

  /** Returns how many rows its plain deletes have removed by a cascade. */
  public long cascadedRows() {
    return cascadedRows;
  }

  /** Runs one transaction, one statement of DDL or one change of the session's settings. */
  @Override
  public void step() throws SQLException {
    int dice = random.nextInt(100);
    if (dice < 4) {
      ddl();
    } else if (dice < 8) {
      String image = choices.oneOf("FULL", "FULL", "MINIMAL", "NOBLOB");
      run("SET binlog_row_image = " + image);
      partialImages = !image.equals("FULL");
    } else if (dice < 18) {
      transaction();
    } else if (dice < 21) {
      xaTransaction();
    } else if (dice < 24) {
      withoutChecks(dml());
    } else if (dice < 32) {
      long before = rowCount();
      int deleted = Math.max(0, attempt("DELETE FROM " + table().name + some()));
      cascadedRows += before - rowCount() - deleted;
    } else {
      attempt(dml());
    }
  }

  private void addTable() throws SQLException {
    run(graph.addTable());
    Node table = graph.tables().get(graph.tables().size() - 1);
    for (int i = 0; i < FIRST_INSERTS; i++) {
      attempt(insert("INSERT IGNORE", table));
    }
  }

  private void ddl() throws SQLException {
    Node table = table();
    String alter = "ALTER TABLE " + table.name + " ";
    int dice = random.nextInt(10);
    if (dice == 0 && graph.tables().size() < MOST_TABLES) {
      addTable();
    } else if (dice == 1 && table.links.size() < MOST_LINKS) {
      // With the checks on, the server would refuse a table that has orphans.
      run("SET foreign_key_checks = 0");
      run(graph.addLink(table, table()));
      run("SET foreign_key_checks = 1");
    } else if (dice < 6 && !table.links.isEmpty()) {
      Link link =
          table.links.stream()
              .filter(one -> !one.exists)
              .findFirst()
              .orElse(choices.pick(table.links));
      String clause = link.exists ? "DROP FOREIGN KEY " + link.name : "ADD " + link.definition();
      link.exists ^= withoutChecks(alter + clause);
    } else if (dice == 6) {
      String name = graph.name("t");
      run("RENAME TABLE " + table.name + " TO " + name);
      table.name = name;
    } else if (dice == 7) {
      Field field = choices.pick(table.fields);
      String name = graph.name("c");
      if (attempt(alter + "RENAME COLUMN " + field.name + " TO " + name) >= 0) {
        field.name = name;
        for (Node child : graph.childrenToRebuildAfterRenaming(field)) {
          attempt("ALTER TABLE " + child.name + " FORCE");
        }
      }
    } else {
      attempt(
          alter
              + choices.oneOf(
                  "ADD " + graph.name("x") + " VARCHAR(5) DEFAULT 'new' FIRST",
                  "ADD " + graph.name("x") + " INT",
                  "MODIFY n BIGINT NOT NULL DEFAULT 7 AFTER note"));
    }
  }

  private boolean withoutChecks(String sql) throws SQLException {
    run("SET foreign_key_checks = 0");
    boolean done = attempt(sql) >= 0;
    run("SET foreign_key_checks = 1");
    return done;
  }

  private void transaction() throws SQLException {
    run("BEGIN");
    for (int left = 2 + random.nextInt(8); left > 0; left--) {
      attempt(
          random.nextInt(4) > 0
              ? dml()
              : choices.oneOf("SAVEPOINT ", "ROLLBACK TO ") + choices.oneOf("a", "b"));
    }
    run(choices.oneOf("COMMIT", "COMMIT", "COMMIT", "ROLLBACK"));
  }

  private void xaTransaction() throws SQLException {
    String xid = "'" + connection.getCatalog() + "'";
    run("XA START " + xid);
    attempt(dml());
    attempt(dml());
    run("XA END " + xid);
    run("XA PREPARE " + xid);
    // MariaDB has already rolled back a prepared transaction that changed nothing.
    attempt(choices.oneOf("XA COMMIT ", "XA COMMIT ", "XA ROLLBACK ") + xid);
  }

  private String dml() throws SQLException {
    Node table = table();
    int dice = random.nextInt(20);
    if (dice < 9) {
      return insert("INSERT IGNORE", table);
    }
    if (dice == 9) {
      return "DELETE FROM " + table.name + some();
    }
    if (dice == 10 && mayRewrite(table, table.primaryKey)) {
      return insert("REPLACE", table);
    }
    if (dice == 11) {
      return insert("INSERT", table) + " ON DUPLICATE KEY UPDATE " + assignments(table);
    }
    if (dice == 12 && !table.links.isEmpty()) {
      return deleteWithParent(table, choices.pick(table.links));
    }
    return "UPDATE " + table.name + " SET " + assignments(table) + some();
  }

  /**
   * A partial image that rewrites a row's primary key costs a copy for a reason that has nothing to
   * do with cascades, unless that key's change cascades.
   */
  private boolean mayRewrite(Node table, List<Field> fields) {
    return !partialImages
        || graph.cascadesFrom(table.primaryKey)
        || Collections.disjoint(fields, table.primaryKey);
  }

  private String deleteWithParent(Node child, Link link) {
    return "DELETE %s FROM %s c STRAIGHT_JOIN %s p ON %s WHERE c.n = %d"
        .formatted(
            link.parent == child ? "p" : choices.oneOf("p", "c, p"),
            child.name,
            link.parent.name,
            IntStream.range(0, link.columns.size())
                .mapToObj(
                    i -> "c." + link.columns.get(i).name + " = p." + link.referenced.get(i).name)
                .collect(joining(" AND ")),
            number());
  }

  /** Gives a row another key, another spelling of its key, or another parent. */
  private String assignments(Node table) throws SQLException {
    Map<Field, String> values = new LinkedHashMap<>();
    int dice = random.nextInt(6);
    Field field = choices.pick(choices.pick(table.keys));
    if (dice < 2 && !table.links.isEmpty()) {
      chooseParent(table, choices.pick(table.links), values);
    } else if (dice == 2 && field.domain.isText()) {
      values.put(field, choices.oneOf("UPPER(%s)", "LOWER(%s)").formatted(field.name));
    } else if (dice < 5) {
      values.put(field, value(table, field));
    }
    List<String> assignments = new ArrayList<>();
    if (mayRewrite(table, List.copyOf(values.keySet()))) {
      values.forEach((one, value) -> assignments.add(one.name + " = " + value));
    }
    if (assignments.isEmpty() || random.nextInt(3) == 0) {
      assignments.add(choices.oneOf("n = " + number(), "note = 'set " + number() + "'"));
    }
    return String.join(", ", assignments);
  }

  private String insert(String verb, Node table) throws SQLException {
    List<String> rows = new ArrayList<>();
    for (int left = verb.endsWith("IGNORE") ? 1 + random.nextInt(4) : 1; left > 0; left--) {
      Map<Field, String> values = new LinkedHashMap<>();
      for (Link link : table.links) {
        chooseParent(table, link, values);
      }
      String row =
          table.fields.stream()
              .map(field -> values.computeIfAbsent(field, own -> value(table, own)))
              .collect(joining(", ", "(", ", %d, 'note %1$d')".formatted(number())));
      // A table without a key then has duplicates.
      rows.addAll(Collections.nCopies(random.nextInt(8) == 0 ? 2 : 1, row));
    }
    return "%s INTO %s (%s, n, note) VALUES %s"
        .formatted(verb, table.name, names(table.fields), String.join(", ", rows));
  }

  /** Takes the link's values from a row of its parent, in a spelling that may or may not match. */
  private void chooseParent(Node child, Link link, Map<Field, String> values) throws SQLException {
    List<String> literals = new ArrayList<>();
    StringBuilder condition = new StringBuilder("TRUE");
    for (int i = 0; i < link.columns.size(); i++) {
      Field target = link.referenced.get(i);
      literals.add(target.domain.literalOf(target.name));
      if (values.containsKey(link.columns.get(i))) {
        condition.append(" AND " + target.name + " = " + values.get(link.columns.get(i)));
      }
    }
    List<List<String>> parents =
        query(
            "SELECT %s FROM %s WHERE %s"
                .formatted(String.join(", ", literals), link.parent.name, condition));
    List<String> parent = parents.isEmpty() ? List.of() : choices.pick(parents);
    for (int i = 0; i < link.columns.size(); i++) {
      Field field = link.columns.get(i);
      String value = parent.isEmpty() || isNull(child, field) ? "NULL" : parent.get(i);
      if (field.domain.isText() && random.nextInt(3) == 0) {
        value = choices.oneOf("UPPER(%s)", "LOWER(%s)", "CONCAT(%s, ' ')").formatted(value);
      }
      values.putIfAbsent(field, value);
    }
  }

  private String value(Node table, Field field) {
    return isNull(table, field) ? "NULL" : choices.pick(field.domain.values());
  }

  private boolean isNull(Node table, Field field) {
    return !table.primaryKey.contains(field) && random.nextInt(10) == 0;
  }

  private int number() {
    return random.nextInt(30);
  }

  private String some() {
    return " ORDER BY RAND(%d) LIMIT %s"
        .formatted(random.nextInt(1000), choices.oneOf("1", "1", "1", "3"));
  }

  private Node table() {
    return choices.pick(graph.tables());
  }

  private long rowCount() throws SQLException {
    String sum =
        graph.tables().stream()
            .map(table -> "(SELECT COUNT(*) FROM " + table.name + ")")
            .collect(joining(" + ", "SELECT ", ""));
    return Long.parseLong(query(sum).get(0).get(0));
  }

  /** Sorts the rows, so that the server's plan decides nothing. */
  private List<List<String>> query(String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet found = statement.executeQuery(sql)) {
      while (found.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= found.getMetaData().getColumnCount(); i++) {
          row.add(found.getString(i));
        }
        rows.add(row);
      }
    }
    rows.sort(Comparator.comparing(Object::toString));
    return rows;
  }

  /** Gives the number of rows that the statement itself changed, or -1 if the server refused it. */
  private int attempt(String sql) throws SQLException {
    try {
      return run(sql);
    } catch (SQLException refused) {
      if ((refused instanceof SQLSyntaxErrorException && !sql.startsWith("ROLLBACK TO"))
          || !connection.isValid(10)) {
        throw refused;
      }
      return -1;
    }
  }

  private int run(String sql) throws SQLException {
    int count = 0;
    try (Statement statement = connection.createStatement()) {
      count = statement.executeUpdate(sql);
    } catch (SQLException failed) {
      // MySQL 8.4 applies and logs some ALTERs of a parent, and then fails to open the table again.
      if (failed.getErrorCode() != NO_SUCH_TABLE || !sql.startsWith("ALTER")) {
        throw failed;
      }
    }
    accepted.add(sql);
    return count;
  }
}
