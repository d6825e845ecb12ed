package io.combline.core.model;

import java.nio.file.Path;
import java.util.List;

/**
 * Says how to reach one source, and what to copy from it.
 *
 * @param filter selects the tables. With no include pattern it selects the URL's database, or all
 *     but the system's if the URL names none
 * @param appendOnly the PostgreSQL tables whose rows are only ever inserted
 * @param queriesOnly whether none of its tables is wanted, so that its log is not needed
 * @param driver the jars of a JDBC driver for the queries; none for a built-in one
 */
public record SourceSettings(
    String name,
    String url,
    String user,
    Password password,
    TableFilter filter,
    List<TablePattern> appendOnly,
    List<SnapshotQuery> queries,
    boolean queriesOnly,
    List<Path> driver) {
  public SourceSettings {
    appendOnly = List.copyOf(appendOnly);
    queries = List.copyOf(queries);
    driver = List.copyOf(driver);
  }

  /** Makes the settings of a source that has no snapshot queries and no append-only tables. */
  public SourceSettings(String name, String url, String user, String password, TableFilter filter) {
    this(name, url, user, Password.of(password), filter, List.of(), List.of(), false, List.of());
  }

  /** Leaves out the password, and the URL, which may hold one. */
  @Override
  public String toString() {
    return name;
  }
}
