package io.combline.core.model;

import java.nio.file.Path;
import java.util.List;

/**
 * How to reach one source.
 *
 * @param filter without include patterns it means the URL's database, else all but the system's
 * @param queriesOnly whether none of its tables is wanted, so that its log is not needed
 * @param driver the jars of a JDBC driver for the queries; none for a built-in one
 */
public record SourceSettings(
    String name,
    String url,
    String user,
    String password,
    TableFilter filter,
    List<SnapshotQuery> queries,
    boolean queriesOnly,
    List<Path> driver) {
  public SourceSettings {
    queries = List.copyOf(queries);
    driver = List.copyOf(driver);
  }

  /** A source of tables alone. */
  public SourceSettings(String name, String url, String user, String password, TableFilter filter) {
    this(name, url, user, password, filter, List.of(), false, List.of());
  }

  /** Leaves out the password, and the URL, which may hold one. */
  @Override
  public String toString() {
    return name;
  }
}
