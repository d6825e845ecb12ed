package io.combline.extractor.testing;

import io.combline.sandbox.Database;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * SQL that has tripped other replicators. Its first half runs in an empty database before the first
 * copy and its second half afterwards, each in one client connection.
 *
 * <p>In the second half, {@code -- @sync} and {@code -- @merge} mark where to run that command, and
 * {@code -- @query SQL} is a query whose result must be the same in Hive and the source.
 */
public record Case(
    String name, String setUp, String stream, boolean mysqlOnly, boolean mariaDbOnly) {
  private static final Pattern COMMAND = Pattern.compile("(?m)^-- @(sync|merge)$");
  private static final Pattern QUERY = Pattern.compile("(?m)^-- @query (.*)$");
  private static final Pattern NEW_SCHEMA =
      Pattern.compile("(?:CREATE SCHEMA|ALTER SCHEMA \\w+ RENAME TO) (\\w+)");

  /** A piece of the second half. A sync follows it, and then a merge if it asks for one. */
  public record Step(String script, boolean merges) {}

  /** Returns the cases for MySQL and MariaDB in order of name, from a folder or a jar. */
  public static List<Case> all() {
    return all("mysql");
  }

  /** Returns the cases for PostgreSQL. */
  public static List<Case> postgres() {
    return all("postgres");
  }

  /** Returns the cases for MySQL after whose first copy no row of the source may be read. */
  public static List<Case> mysqlLogOnly() {
    return all("mysql-log-only");
  }

  /** Returns such cases for PostgreSQL. */
  public static List<Case> postgresLogOnly() {
    return all("postgres-log-only");
  }

  /**
   * Splits a half of a case for PostgreSQL, where each statement ends a line. As in psql, a line
   * that ends in {@code \gexec} is a query for a statement to run.
   */
  public static String[] statements(String half) {
    return half.replaceAll("(?m)^(.*) \\\\gexec$", "DO \\$\\$ BEGIN EXECUTE ($1); END \\$\\$;")
        .strip()
        .split(";\n", -1);
  }

  private static List<Case> all(String dialect) {
    URL list = Case.class.getResource("/cases/mysql-only.txt");
    try {
      if (!list.getProtocol().equals("jar")) {
        return read(Path.of(list.toURI()).getParent(), dialect);
      }
      try (FileSystem jar = FileSystems.newFileSystem(list.toURI(), Map.of())) {
        return read(jar.getPath("/cases"), dialect);
      }
    } catch (IOException | URISyntaxException e) {
      throw new AssertionError(e);
    }
  }

  private static List<Case> read(Path folder, String dialect) throws IOException {
    List<String> mysqlOnly = Files.readAllLines(folder.resolve("mysql-only.txt"));
    List<String> mariaDbOnly = Files.readAllLines(folder.resolve("mariadb-only.txt"));
    List<Case> cases = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder.resolve(dialect))) {
      for (Path path : files.sorted().toList()) {
        String file = path.getFileName().toString();
        String[] halves = Files.readString(path).split("(?m)^-- @stream$", 2);
        cases.add(
            new Case(
                file.replace(".sql", ""),
                halves[0],
                halves[1],
                mysqlOnly.contains(file),
                mariaDbOnly.contains(file)));
      }
    }
    return cases;
  }

  public boolean runsOn(Database server) {
    return server.toString().equals("MariaDB") ? !mysqlOnly : !mariaDbOnly;
  }

  /** Returns the second half, cut at each command. */
  public List<Step> steps() {
    List<Step> steps = new ArrayList<>();
    Matcher command = COMMAND.matcher(stream);
    int from = 0;
    while (command.find()) {
      steps.add(
          new Step(stream.substring(from, command.start()), command.group(1).equals("merge")));
      from = command.end();
    }
    steps.add(new Step(stream.substring(from), false));
    return steps;
  }

  /** In each, <code>{t}</code> stands for the table {@code t}. */
  public List<String> queries() {
    return find(QUERY);
  }

  /** Returns the schemas that it makes beside the one that it runs in. */
  public List<String> otherSchemas() {
    return find(NEW_SCHEMA);
  }

  private List<String> find(Pattern pattern) {
    return pattern.matcher(setUp + stream).results().map(match -> match.group(1)).toList();
  }

  /** Returns whether it logs statements, which may have every table of the server copied again. */
  public boolean logsStatements() {
    return stream.contains("binlog_format");
  }

  /** Returns a name for a database of its own. */
  public String database() {
    return "case_" + name.replace('-', '_');
  }

  @Override
  public String toString() {
    return name;
  }
}
