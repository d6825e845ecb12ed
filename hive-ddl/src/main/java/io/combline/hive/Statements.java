package io.combline.hive;

import io.combline.core.model.Column;
import io.combline.core.model.MergePlan;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Segment;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.hive.StoredTable.Role;
import io.combline.hive.sql.Field;
import io.combline.hive.sql.Guard;
import io.combline.hive.sql.Heading;
import io.combline.hive.sql.HiveQl;
import io.combline.hive.sql.Route;
import io.combline.hive.sql.Server;
import io.combline.hive.sql.Templates;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Fills in the pipeline's templates for one source. */
record Statements(Namespace namespace) {
  /** Stands in a bridge for a fingerprint, and equals no live view's. */
  private static final String BRIDGE = "bridge";

  private static final long MAP_JOIN_BYTES = 256L << 20;
  private static final long MAP_JOIN_ENTRY_BYTES = 64;
  private static final int MOST_UNSORTED_PARTS = 64;

  private static final DateTimeFormatter UTC =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS").withZone(ZoneOffset.UTC);

  String createDatabase(String name) {
    return Templates.render("database", Map.of("name", name));
  }

  String dropDatabase(String name) {
    return Templates.render("drop-database", Map.of("name", name));
  }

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

  String createTable(Store store) {
    boolean base = store.table().role() == Role.BASE;
    List<Heading.Entry> columns = new ArrayList<>();
    if (store.ofHistory()) {
      columns.addAll(List.of(HistoryViews.OP, HistoryViews.SEQNO, HistoryViews.ROW_ID));
    }
    for (Field field : Field.all(store.schema(), column -> true)) {
      Column column = store.schema().column(field.columnId());
      columns.add(
          new Heading.Entry(field, column.name() + (field.raw() ? NameRule.RAW_SUFFIX : "")));
    }
    String comment =
        (base && !store.ofHistory() ? "Rows of " : "Changes to ") + store.schema().name();
    return Templates.render(
        base ? "base-table" : "staging-table",
        Map.of(
            "heading",
            new Heading(namespace.qualified(store.table().name()), comment, columns),
            "header",
            Reductions.HEADER,
            "location",
            namespace.locationOf(store.table().path()),
            "marks",
            namespace.marks()));
  }

  String addPartitions(Store store, List<Long> ids, Server server) {
    return partitions("add-partitions", store.table(), ids, store.tooWideForStatistics(server));
  }

  String dropPartitions(StoredTable table, List<Long> ids) {
    return partitions("drop-partitions", table, ids, false);
  }

  private String partitions(String template, StoredTable table, List<Long> ids, boolean wide) {
    return Templates.render(
        template,
        Map.of(
            "table",
            namespace.qualified(table.name()),
            "column",
            table.partitionColumn(),
            "ids",
            ids,
            "wide",
            wide));
  }

  String dropTable(String internalName) {
    return Templates.render("drop-table", Map.of("table", namespace.qualified(internalName)));
  }

  String dropView(ViewName view) {
    return Templates.render("drop-view", Map.of("view", view.toString()));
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
    return Templates.render("mark-view", Map.of("view", cutView(), "marks", cut.settledMark()));
  }

  String liveView(LiveView view, Layout layout) {
    return Templates.render(
        view.failing() ? "failing-view" : "live-view",
        marked(view.variables(), view.fingerprint(), layout));
  }

  /** Turns from one definition to another at the layout's seqno. */
  String bridge(LiveView from, LiveView to, Layout layout) {
    Map<String, Object> variables = marked(to.variables(), to.fingerprint(), layout);
    variables.putAll(
        Map.of(
            "marks", marks(BRIDGE),
            "oldQuery", from.query(),
            "oldValues", to.valuesFrom(from),
            "oldToken", Guard.tokenOf(from.fingerprint()),
            "seqno", layout.seqno()));
    return Templates.render("bridge", variables);
  }

  String sideView(SideView view, Layout layout) {
    return Templates.render(
        view.kind().template, marked(view.variables().get(), view.fingerprint(), layout));
  }

  private Map<String, Object> marked(Map<String, ?> variables, String fingerprint, Layout layout) {
    Map<String, Object> all = new HashMap<>(variables);
    all.put("marks", marks(fingerprint));
    all.put(
        "guard",
        new Guard(cutView(), layout.identity(), layout.commit(), Guard.tokenOf(fingerprint)));
    return all;
  }

  private Map<String, String> marks(String fingerprint) {
    Map<String, String> marks = namespace.marks();
    marks.put(Namespace.FINGERPRINT_MARK, fingerprint);
    marks.put(Namespace.GUARD_MARK, fingerprint);
    return marks;
  }

  /** The query for the first seqno that committed after a time. */
  String firstAfter(Instant time) {
    String text =
        LocalDateTime.ofInstant(time, ZoneOffset.UTC)
            .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .replace('T', ' ');
    return Templates.render(
        "first-after",
        Map.of("transactions", namespace.qualified(Namespace.TRANSACTIONS), "time", text));
  }

  /** For a script, since a partition that Hive does not know would read as empty. */
  List<String> declare(List<Store> stores, Server server) {
    List<String> declarations = new ArrayList<>();
    if (stores.stream().anyMatch(store -> store.tooWideForStatistics(server))) {
      declarations.add(Templates.render("without-statistics", Map.of()));
    }
    for (Store store : stores) {
      declarations.add(createTable(store));
      if (!store.partitions().isEmpty()) {
        declarations.add(addPartitions(store, store.partitions(), server));
      }
    }
    return declarations;
  }

  String merge(MergePlan plan, Server server) {
    TableFileSet input = plan.input();
    StoredTable base = new StoredTable(plan.tableId(), input.newest().number(), Role.BASE);
    List<Store> stores = new ArrayList<>(Store.of(plan.tableId(), input));
    if (stores.stream().noneMatch(store -> store.table().equals(base))) {
      stores.add(new Store(base, input.schema(), List.of()));
    }

    return Templates.render(
            "merge",
            Map.of(
                "server",
                server,
                "declarations",
                declare(stores, server),
                "base",
                namespace.qualified(base.name()),
                "route",
                Route.of(plan.newPart(), input.schema().keyColumns(), plan.splitPoints()),
                "mapJoin",
                fitsMapJoin(input),
                "sorted",
                !fitsMapJoin(input) || plan.splitPoints().size() >= MOST_UNSORTED_PARTS,
                "query",
                Reductions.merge(namespace, plan.tableId(), input)))
        + "\n";
  }

  /** Whether the changed keys, and for partial rows their values, surely fit a task's memory. */
  private static boolean fitsMapJoin(TableFileSet input) {
    long bytes = input.segments().stream().mapToLong(Segment::bytes).sum();
    boolean smallKey = input.schema().keyColumns().stream().map(Field::of).allMatch(Field::numeric);
    int copies = input.segments().stream().anyMatch(Segment::partial) ? 3 : smallKey ? 0 : 1;
    return input.unmergedLines() * MAP_JOIN_ENTRY_BYTES + copies * bytes <= MAP_JOIN_BYTES;
  }

  private String cutView() {
    return namespace.qualified(Namespace.CUT_DETAILS);
  }
}
