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
 * Reads, makes and repairs the cut's two views. Live views read {@code cut_details}, which each
 * publish replaces. Users read {@code cut}, which selects the seqno from it and does not change.
 */
record CutViews(CatalogReader catalog) {
  private static final int CUT_COLUMNS = 4;

  Optional<Cut> read() {
    return catalog.internalProperties(Namespace.CUT_DETAILS).map(Cut::parse);
  }

  /**
   * Checks a cut's properties against the row that queries get, since ALTER VIEW changes the row
   * and leaves the properties. If they differ, the result is unsettled and has no list.
   */
  Cut asQueriesSee(Cut marked) {
    List<String> row = cutRow();
    String literal = row.get(0);
    long seqno = literal.matches("\\d{1,18}") ? Long.parseLong(literal) : Cut.NONE;
    boolean asMarked = marked.listing() == Cut.Listing.NONE || row.size() == CUT_COLUMNS;
    return seqno == marked.seqno() && asMarked
        ? marked
        : new Cut(marked.identity(), marked.commit(), seqno, "", false, Cut.Listing.NONE);
  }

  /** Returns the tokens of the definitions that the cut lists as right. */
  Set<String> listedTokens() {
    return tokensIn(cutRow());
  }

  private static Set<String> tokensIn(List<String> row) {
    return row.size() == CUT_COLUMNS
        ? Set.copyOf(List.of(row.get(CUT_COLUMNS - 1).split(" ", -1)))
        : Set.of();
  }

  /**
   * Records whether the cut is settled. ALTER VIEW cannot move the cut, even if it comes late. But
   * where locks are forced it would wait for every reader, so there the view is replaced by itself.
   */
  void mark(Cut cut) {
    if (catalog.sessions().server().hasForcedLocks()) {
      List<String> row = cutRow();
      if (row.size() == CUT_COLUMNS && row.get(1).equals(Long.toString(cut.commit()))) {
        catalog.sessions().execute(statements().moveCut(cut, tokensIn(row)));
        return;
      }
    }
    catalog.sessions().execute(statements().markCut(cut));
  }

  private List<String> cutRow() {
    return catalog.firstRow(Namespace.CUT_DETAILS);
  }

  /**
   * Does as {@link #claim}, but checks nothing more if {@code cut_details} belongs to this storage.
   */
  Cut claimUnlessOurs(String identity) {
    return read().filter(cut -> cut.identity().equals(identity)).orElseGet(() -> claim(identity));
  }

  /**
   * Returns the cut that queries see, and repairs the view {@code cut}. It starts afresh if a view
   * is gone or belongs to another storage.
   */
  Cut claim(String identity) {
    Optional<Map<String, String>> plain = catalog.internalProperties(Namespace.CUT);
    Optional<Cut> details = read();
    // Release 336b0f2 had only the view "cut", which had the properties.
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
        // Someone has altered cut_details, which may now have no seqno for "cut" to select. The
        // publish repairs it first.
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

  /** Drops the stored tables, which may be an earlier storage's, and installs a placeholder cut. */
  private Cut startAfresh(String identity) {
    SessionPool sessions = catalog.sessions();
    String database = catalog.namespace().database();
    CatalogStatements ddl = new CatalogStatements(catalog.namespace());
    sessions.execute(ddl.createDatabase(database));
    List<String> tables =
        catalog.tables(database).stream().filter(Namespace::isStoredTable).toList();
    // This throws before anything is dropped if one of them is not ours.
    sessions.map(tables, catalog::internalProperties);
    sessions.executeAll(tables.stream().map(ddl::dropTable).toList());
    Cut placeholder = Cut.placeholder(identity);
    sessions.execute(statements().moveCut(placeholder, List.of()));
    show(placeholder);
    return placeholder;
  }

  /** Makes the view {@code cut} for the cut that {@code cut_details} has. */
  void show(Cut cut) {
    catalog.sessions().execute(statements().plainCut(cut));
  }

  /** Runs the view {@code cut}, since ALTER VIEW changes its query and leaves its properties. */
  boolean selects(Cut cut) {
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
