package io.combline.hive.publish;

import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.CatalogStatements;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.session.HiveErrors;
import io.combline.hive.session.SessionPool;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps up the cut's two views. Live views read {@code cut_details}, which a publish moves. Users
 * read {@code cut}, which selects its seqno and does not change.
 */
record CutViews(CatalogReader catalog) {
  private static final int CUT_COLUMNS = 4;

  Optional<Cut> read() {
    return catalog.internalProperties(Namespace.CUT_DETAILS).map(Cut::parse);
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
    return catalog.firstRow(Namespace.CUT_DETAILS);
  }

  /** As {@link #claim}, but takes the views on trust if the details are this storage's. */
  Cut claimUnlessOurs(String identity) {
    return read().filter(cut -> cut.identity().equals(identity)).orElseGet(() -> claim(identity));
  }

  /** Gives the cut that queries see. Starts afresh if a view is gone or is another storage's. */
  Cut claim(String identity) {
    Optional<Map<String, String>> plain = catalog.internalProperties(Namespace.CUT);
    Optional<Cut> details = read();
    // Up to release 336b0f2 there was only the plain view, and it had the properties.
    Optional<Cut> found =
        details
            .or(() -> plain.filter(marks -> !Cut.refersToDetails(marks)).map(Cut::parse))
            .filter(cut -> cut.identity().equals(identity));
    if (plain.isEmpty() || found.isEmpty()) {
      return startAfresh(identity);
    }
    Cut cut;
    if (details.isPresent()) {
      cut = asQueriesSee(found.get());
      if (!cut.equals(found.get())) {
        // The publish repairs the altered details first, since they may have no seqno to select.
        return cut;
      }
    } else {
      cut = found.get().unsettled().with(Cut.Listing.NONE);
      catalog.sessions().execute(statements().moveCut(cut, List.of()));
    }
    if (!Cut.refersToDetails(plain.get()) || !selects(cut)) {
      show(cut);
    }
    return cut;
  }

  /** Drops the stored tables, which may be an earlier storage's. */
  private Cut startAfresh(String identity) {
    SessionPool sessions = catalog.sessions();
    String database = catalog.namespace().database();
    CatalogStatements ddl = new CatalogStatements(catalog.namespace());
    sessions.execute(ddl.createDatabase(database));
    List<String> tables =
        catalog.tables(database).stream().filter(Namespace::isStoredTable).toList();
    // Throws, before anything is dropped, if one is not ours.
    sessions.map(tables, catalog::internalProperties);
    sessions.executeAll(tables.stream().map(ddl::dropTable).toList());
    Cut placeholder = Cut.placeholder(identity);
    sessions.execute(statements().moveCut(placeholder, List.of()));
    show(placeholder);
    return placeholder;
  }

  /** Makes the plain view for the cut that the details have. */
  void show(Cut cut) {
    catalog.sessions().execute(statements().plainCut(cut));
  }

  /** Whether the plain view is ours and gives that cut. */
  boolean shows(Cut cut) {
    return catalog.internalProperties(Namespace.CUT).filter(Cut::refersToDetails).isPresent()
        && selects(cut);
  }

  /** ALTER VIEW changes the query and leaves the properties. */
  private boolean selects(Cut cut) {
    try {
      return catalog.firstRow(Namespace.CUT).equals(List.of(Long.toString(cut.seqno())));
    } catch (HiveErrors.Refused e) {
      return false;
    }
  }

  private ViewStatements statements() {
    return new ViewStatements(catalog.namespace());
  }
}
