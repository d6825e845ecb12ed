package io.combline.hive.publish;

import io.combline.core.model.PublishedName;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.sql.CutGuard;
import io.combline.hive.sql.HiveQl;
import io.combline.hive.sql.Templates;
import io.combline.hive.views.DesiredCatalog;
import io.combline.hive.views.LiveView;
import io.combline.hive.views.SideView;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Fills in the pipeline's templates for one source. */
record ViewStatements(Namespace namespace) {
  /** Stands in a bridge for a fingerprint, and equals no live view's. */
  private static final String BRIDGE = "bridge";

  private static final DateTimeFormatter UTC =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS").withZone(ZoneOffset.UTC);

  String tableStates(SourceState state, long completeThroughMillis, Map<Long, String> refusals) {
    List<List<String>> rows = new ArrayList<>();
    for (Table table : state.sourceTables()) {
      PublishedName publishedName = table.publishedName();
      String refusal = refusals.get(table.id());
      long millis = refusal == null ? table.completeThroughMillis(completeThroughMillis) : 0;
      if (publishedName != null) {
        rows.add(
            List.of(
                table.name().schema(),
                table.name().table(),
                HiveQl.qualified(publishedName),
                (refusal == null ? table.state() : Table.State.STALE).toString(),
                refusal == null ? table.explanation().orElse("") : refusal,
                millis == 0 ? "" : UTC.format(Instant.ofEpochMilli(millis))));
      }
    }
    return Templates.render(
        "table-states",
        Map.of(
            "view",
            namespace.qualified(Namespace.TABLE_STATES),
            "marks",
            namespace.marks(),
            "rows",
            rows,
            "count",
            rows.size() + 1));
  }

  /**
   * @param tokens of the definitions that are right at that cut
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

  /** The view for users, which has no seqno to select while the cut is a placeholder. */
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

  /** Records whether the cut is settled, and does not move it. */
  String markCut(Cut cut) {
    return Templates.call("markView", cutView(), cut.settledMark());
  }

  String liveView(LiveView view, DesiredCatalog layout) {
    return Templates.render(
        view.failing() ? "failing-view" : "live-view",
        marked(view.variables(), view.fingerprint(), layout));
  }

  /** Turns from one definition to another at the layout's seqno. */
  String bridge(LiveView from, LiveView to, DesiredCatalog layout) {
    Map<String, Object> variables = marked(to.variables(), to.fingerprint(), layout);
    variables.putAll(
        Map.of(
            "marks", marks(BRIDGE),
            "oldQuery", from.query(),
            "oldMappings", to.mappingsFrom(from),
            "oldToken", CutGuard.tokenOf(from.fingerprint()),
            "seqno", layout.seqno()));
    return Templates.render("bridge", variables);
  }

  String sideView(SideView view, DesiredCatalog layout) {
    return Templates.render(
        view.kind().template(), marked(view.variables().get(), view.fingerprint(), layout));
  }

  private Map<String, Object> marked(
      Map<String, ?> variables, String fingerprint, DesiredCatalog layout) {
    Map<String, Object> all = new HashMap<>(variables);
    all.put("marks", marks(fingerprint));
    all.put(
        "guard",
        new CutGuard(cutView(), layout.identity(), layout.commit(), CutGuard.tokenOf(fingerprint)));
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
