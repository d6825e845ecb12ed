package io.combline.hive.catalog;

import static java.util.stream.Collectors.toSet;

import io.combline.core.ComblineException;
import io.combline.hive.session.SessionPool;
import io.combline.hive.sql.HiveQl;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads what is in Hive, with statements that start no job. */
public record CatalogReader(SessionPool sessions, Namespace namespace) {
  private static final String TABLE_NOT_FOUND = "[Error 10001]";

  public Set<String> databases() {
    return firstColumn("SHOW DATABASES");
  }

  /** Lists a database's tables and views. */
  public Set<String> tables(String database) {
    return firstColumn("SHOW TABLES IN " + HiveQl.quoted(database));
  }

  /** Lists a view's columns. */
  public Set<String> columns(String qualifiedName) {
    return firstColumn("DESCRIBE " + qualifiedName);
  }

  public Set<Long> partitions(StoredTableName table) {
    return firstColumn("SHOW PARTITIONS " + namespace.qualified(table.name())).stream()
        .map(name -> name.substring(name.indexOf('=') + 1))
        .filter(id -> id.matches("\\d+"))
        .map(Long::valueOf)
        .collect(toSet());
  }

  /** Returns the properties of a table or view, or nothing if Hive has none of that name. */
  public Optional<Map<String, String>> properties(String qualifiedName) {
    List<List<String>> rows;
    try {
      rows = sessions.show("SHOW TBLPROPERTIES " + qualifiedName);
    } catch (ComblineException e) {
      if (e.getMessage().contains(TABLE_NOT_FOUND)) {
        return Optional.empty();
      }
      throw e;
    }
    // Each further line of a table's comment comes as a row of its own, and could pose as a
    // property. Our properties sort before the comment, so the first row with a name counts.
    Map<String, String> properties = new HashMap<>();
    rows.forEach(row -> properties.putIfAbsent(row.get(0), row.get(1)));
    return Optional.of(properties);
  }

  public List<String> firstRow(String internalName) {
    return sessions.show("SELECT * FROM " + namespace.qualified(internalName)).stream()
        .findFirst()
        .orElse(List.of(""));
  }

  /**
   * Returns the properties of an object in the internal database. It throws if that is not ours.
   */
  public Optional<Map<String, String>> internalProperties(String name) {
    Optional<Map<String, String>> found = properties(namespace.qualified(name));
    if (found.isEmpty() || namespace.owns(found.get())) {
      return found;
    }
    String other = found.get().get(Namespace.LOCATION_MARK);
    if (other == null) {
      throw ComblineException.check(
          "Cannot publish %s: Combline did not make %s.\nRename or drop it, or give the source another name."
              .formatted(namespace.source(), namespace.qualified(name)));
    }
    throw ComblineException.check(
        """
        Cannot publish %s from %s: Hive's database %s belongs to the storage at %s.
        Give the source another name. Or, if that storage is no longer used, drop that database \
        and its views: DROP DATABASE %s CASCADE;\
        """
            .formatted(
                namespace.source(),
                namespace.location(),
                namespace.database(),
                other,
                namespace.database()));
  }

  private Set<String> firstColumn(String sql) {
    return sessions.show(sql).stream().map(row -> row.get(0)).collect(toSet());
  }
}
