package io.combline.hive;

import io.combline.hive.session.HiveErrors;
import io.combline.hive.session.Sessions;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps up the cut's two views. Live views read {@code cut_details}, which a publish moves. Users
 * read {@code cut}, which selects its seqno and does not change.
 */
record CutViews(Catalog catalog) {
  /** As {@link #claim}, but takes the views on trust if the details are this storage's. */
  Cut claimUnlessOurs(String identity) {
    return catalog
        .cut()
        .filter(cut -> cut.identity().equals(identity))
        .orElseGet(() -> claim(identity));
  }

  /** Gives the cut that queries see. Starts afresh if a view is gone or is another storage's. */
  Cut claim(String identity) {
    Optional<Map<String, String>> plain = catalog.internalProperties(Namespace.CUT);
    Optional<Cut> details = catalog.cut();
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
      cut = catalog.asQueriesSee(found.get());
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
    Sessions sessions = catalog.sessions();
    String database = catalog.namespace().database();
    sessions.execute(statements().createDatabase(database));
    List<String> tables =
        catalog.tables(database).stream().filter(Namespace::isStoredTable).toList();
    // Throws, before anything is dropped, if one is not ours.
    sessions.map(tables, catalog::internalProperties);
    sessions.executeAll(tables.stream().map(statements()::dropTable).toList());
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

  private Statements statements() {
    return new Statements(catalog.namespace());
  }
}
