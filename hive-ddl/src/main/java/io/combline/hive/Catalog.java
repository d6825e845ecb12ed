package io.combline.hive;

import static java.util.stream.Collectors.toSet;

import io.combline.core.ComblineException;
import io.combline.hive.session.Sessions;
import io.combline.hive.sql.HiveQl;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads what is in Hive, with statements that start no job. */
record Catalog(Sessions sessions, Namespace namespace) {
  private static final String TABLE_NOT_FOUND = "[Error 10001]";
  private static final int CUT_COLUMNS = 4;

  Set<String> databases() {
    return firstColumn("SHOW DATABASES");
  }

  /** Views included. */
  Set<String> tables(String database) {
    return firstColumn("SHOW TABLES IN " + HiveQl.quoted(database));
  }

  Set<Long> partitions(StoredTable table) {
    return firstColumn("SHOW PARTITIONS " + namespace.qualified(table.name())).stream()
        .map(name -> name.substring(name.indexOf('=') + 1))
        .filter(id -> id.matches("\\d+"))
        .map(Long::valueOf)
        .collect(toSet());
  }

  /** Empty if there is no such table or view. */
  Optional<Map<String, String>> properties(String qualifiedName) {
    List<List<String>> rows;
    try {
      rows = sessions.show("SHOW TBLPROPERTIES " + qualifiedName);
    } catch (ComblineException e) {
      if (e.getMessage().contains(TABLE_NOT_FOUND)) {
        return Optional.empty();
      }
      throw e;
    }
    // The lines of a comment come as rows of their own. Ours sort before them, so the first counts.
    Map<String, String> properties = new HashMap<>();
    rows.forEach(row -> properties.putIfAbsent(row.get(0), row.get(1)));
    return Optional.of(properties);
  }

  Optional<Cut> cut() {
    return internalProperties(Namespace.CUT_DETAILS).map(Cut::parse);
  }

  /** ALTER VIEW changes the literals and leaves the properties. */
  Cut asQueriesSee(Cut marked) {
    List<String> row = cutRow();
    String literal = row.get(0);
    long seqno = literal.matches("\\d{1,18}") ? Long.parseLong(literal) : Cut.NONE;
    boolean asMarked = marked.listing() == Cut.Listing.NONE || row.size() == CUT_COLUMNS;
    return seqno == marked.seqno() && asMarked
        ? marked
        : new Cut(marked.identity(), marked.commit(), seqno, "", false, Cut.Listing.NONE);
  }

  /** The tokens of the definitions that the cut lists as right. */
  Set<String> listedTokens() {
    List<String> row = cutRow();
    return row.size() == CUT_COLUMNS
        ? Set.copyOf(List.of(row.get(CUT_COLUMNS - 1).split(" ", -1)))
        : Set.of();
  }

  private List<String> cutRow() {
    return firstRow(Namespace.CUT_DETAILS);
  }

  List<String> firstRow(String internalName) {
    return sessions.show("SELECT * FROM " + namespace.qualified(internalName)).stream()
        .findFirst()
        .orElse(List.of(""));
  }

  /** Those of an object in the internal database. Throws if it is not ours. */
  Optional<Map<String, String>> internalProperties(String name) {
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
