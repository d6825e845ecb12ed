package io.combline.hive.publish;

import io.combline.hive.catalog.Namespace;
import io.combline.hive.sql.CutGuard;
import io.combline.hive.sql.HiveServerInfo;
import io.combline.hive.sql.TableDeclaration;
import io.combline.hive.sql.Templates;
import io.combline.hive.views.DesiredCatalog;
import io.combline.hive.views.LiveView;
import io.combline.hive.views.SideView;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * Writes the statements that make one source's views, the cut among them.
 *
 * @param fitting changes the names and comments that the metastore cannot hold
 */
record ViewStatements(Namespace namespace, UnaryOperator<TableDeclaration> fitting) {
  /** No live view has this fingerprint, so a transition view is always replaced. */
  private static final String TRANSITION_FINGERPRINT = "transition";

  ViewStatements(Namespace namespace) {
    this(namespace, UnaryOperator.identity());
  }

  /**
   * Returns the statement that moves the cut.
   *
   * @param tokens those of the definitions that are right at that cut
   */
  String moveCut(Cut cut, Collection<String> tokens) {
    return Templates.render(
        "cut-details",
        Map.of(
            "view", cutView(),
            "seqno", cut.seqno(),
            "commit", cut.commit(),
            "identity", cut.identity(),
            "definitions", String.join(" ", new TreeSet<>(tokens)),
            "marks", cut.marks(namespace)));
  }

  /**
   * Returns the statement for the view {@code cut}, which has no seqno to select while the cut is a
   * placeholder.
   */
  String plainCut(Cut cut) {
    boolean rebuilding = cut.seqno() == Cut.NONE;
    return Templates.render(
        "cut",
        Map.of(
            "view",
            namespace.qualified(Namespace.CUT),
            "details",
            cutView(),
            "rebuilding",
            rebuilding,
            "marks",
            rebuilding ? cut.marks(namespace) : Cut.plainMarks(namespace)));
  }

  /** Returns a statement that records whether the cut is settled, and does not move it. */
  String markCut(Cut cut) {
    return Templates.call("markView", cutView(), cut.settledMark());
  }

  String liveView(LiveView view, DesiredCatalog desired, HiveServerInfo server) {
    return Templates.render(
        view.failing() ? "failing-view" : "live-view",
        marked(view.variables(), view.fingerprint(), desired, server));
  }

  /**
   * Returns the statement for a view that turns from one definition to another at the desired
   * seqno.
   */
  String transition(LiveView from, LiveView to, DesiredCatalog desired, HiveServerInfo server) {
    Map<String, Object> variables = marked(to.variables(), to.fingerprint(), desired, server);
    variables.putAll(
        Map.of(
            "marks", marks(TRANSITION_FINGERPRINT),
            "oldQuery", from.query(),
            "oldMappings", to.mappingsFrom(from),
            "oldToken", CutGuard.tokenOf(from.fingerprint()),
            "seqno", desired.seqno()));
    return Templates.render("transition", variables);
  }

  String sideView(SideView view, DesiredCatalog desired, HiveServerInfo server) {
    return Templates.render(
        view.kind().template(),
        marked(view.variables().get(), view.fingerprint(), desired, server));
  }

  private Map<String, Object> marked(
      Map<String, ?> variables, String fingerprint, DesiredCatalog desired, HiveServerInfo server) {
    Map<String, Object> all = new HashMap<>(variables);
    all.computeIfPresent("declaration", (key, value) -> fitting.apply((TableDeclaration) value));
    all.put("marks", marks(fingerprint));
    all.put("server", server);
    all.put(
        "guard",
        new CutGuard(
            cutView(), desired.identity(), desired.commit(), CutGuard.tokenOf(fingerprint)));
    return all;
  }

  private Map<String, String> marks(String fingerprint) {
    Map<String, String> marks = namespace.marks();
    marks.put(Namespace.FINGERPRINT_MARK, fingerprint);
    marks.put(Namespace.GUARD_MARK, fingerprint);
    return marks;
  }

  private String cutView() {
    return namespace.qualified(Namespace.CUT_DETAILS);
  }
}
