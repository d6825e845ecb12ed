package io.combline.hive.publish;

import static java.util.stream.Collectors.joining;

import io.combline.core.model.PublishedName;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.util.Digests;
import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.session.HiveErrors;
import io.combline.hive.sql.HiveQl;
import io.combline.hive.sql.Templates;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the view {@code table_states} up to date. That view lists every table, and is replaced only
 * when the list changes. It takes its times from {@code table_times}, a view of one short row.
 */
final class TableStateViews {
  private static final Logger LOG = LoggerFactory.getLogger(TableStateViews.class);
  private static final String DIGEST_MARK = "combline.digest";
  private static final DateTimeFormatter UTC =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS").withZone(ZoneOffset.UTC);

  /**
   * One table's row.
   *
   * @param labels its id, names, state and reason
   * @param time empty if it is not known
   */
  private record Row(long id, List<String> labels, boolean current, String time) {}

  private final CatalogReader catalog;
  private final Namespace namespace;

  /** The digest of the list that Hive has; null if Hive must be asked. */
  private volatile @Nullable String listed;

  /** Whether the last attempt failed, so that a lasting problem is logged once. */
  private boolean failing;

  TableStateViews(CatalogReader catalog) {
    this.catalog = catalog;
    this.namespace = catalog.namespace();
  }

  /** Makes the next update look at what Hive has, since someone else may have changed it. */
  void doubt() {
    listed = null;
  }

  /**
   * Shows a state that has been published. If Hive refuses, the old rows stay.
   *
   * @param cut the cut that shows that state
   */
  void update(SourceState state, long completeThroughMillis, Map<Long, String> refusals, Cut cut) {
    List<Row> rows = rows(state, completeThroughMillis, refusals);
    Optional<String> problem;
    try {
      problem = write(rows, time(completeThroughMillis), cut);
    } catch (HiveErrors.Refused e) {
      problem = Optional.of(e.line());
    }
    if (problem.isPresent() && !failing) {
      LOG.warn("{}: table_states is not kept up. {}", namespace.source(), problem.get());
    }
    failing = problem.isPresent();
  }

  /** Returns why the views could not be written, if that is so. */
  private Optional<String> write(List<Row> rows, String sourceTime, Cut cut) {
    String digest = digest(rows, cut.identity());
    String found = listed;
    listed = null;
    if (found == null) {
      Optional<Map<String, String>> marks = marksOf(Namespace.TABLE_STATES);
      found = marks.map(some -> some.getOrDefault(DIGEST_MARK, "")).orElse("");
      if (isForeign(marks) || (found.isEmpty() && isForeign(marksOf(Namespace.TABLE_TIMES)))) {
        return Optional.of("Hive has a table_states or table_times that is not ours.");
      }
    }
    String times = timesStatement(rows, sourceTime, digest, cut);
    if (found.equals(digest)) {
      catalog.sessions().execute(times);
    } else {
      // The list goes first, or readers would briefly get the old list's first times again. But it
      // compiles only if table_times exists.
      String list = listStatement(rows, digest, cut);
      boolean written = !found.isEmpty() && catalog.sessions().attempt(list).isEmpty();
      catalog.sessions().execute(times);
      if (!written) {
        catalog.sessions().execute(list);
      }
    }
    listed = digest;
    return Optional.empty();
  }

  private Optional<Map<String, String>> marksOf(String view) {
    return catalog.properties(namespace.qualified(view));
  }

  private boolean isForeign(Optional<Map<String, String>> marks) {
    return marks.filter(some -> !namespace.owns(some)).isPresent();
  }

  private static List<Row> rows(SourceState state, long millis, Map<Long, String> refusals) {
    List<Row> rows = new ArrayList<>();
    for (Table table : state.sourceTables()) {
      PublishedName publishedName = table.publishedName();
      String refusal = refusals.get(table.id());
      Table.State shown = refusal == null ? table.state() : Table.State.STALE;
      if (publishedName != null) {
        rows.add(
            new Row(
                table.id(),
                List.of(
                    Long.toString(table.id()),
                    table.name().schema(),
                    table.name().table(),
                    HiveQl.qualified(publishedName),
                    shown.toString(),
                    refusal == null ? table.explanation().orElse("") : refusal),
                shown == Table.State.CURRENT,
                time(refusal == null ? table.completeThroughMillis(millis) : 0)));
      }
    }
    return rows;
  }

  private static String time(long millis) {
    return millis == 0 ? "" : UTC.format(Instant.ofEpochMilli(millis));
  }

  /** The digest covers the list's whole statement, apart from its times and its commit. */
  private String digest(List<Row> rows, String identity) {
    List<Row> timeless =
        rows.stream().map(row -> new Row(row.id(), row.labels(), row.current(), "")).toList();
    return Digests.of(listStatement(timeless, "", Cut.placeholder(identity)));
  }

  private String listStatement(List<Row> rows, String digest, Cut cut) {
    Map<String, String> marks = namespace.marks();
    marks.put(DIGEST_MARK, digest);
    List<List<String>> literals =
        rows.stream()
            .map(row -> Stream.concat(row.labels().stream(), Stream.of(row.time())).toList())
            .toList();
    return Templates.render(
        "table-states",
        Map.of(
            "view", namespace.qualified(Namespace.TABLE_STATES),
            "times", namespace.qualified(Namespace.TABLE_TIMES),
            "cut", namespace.qualified(Namespace.CUT_DETAILS),
            "identity", cut.identity(),
            "commit", cut.commit(),
            "digest", digest,
            "marks", marks,
            "rows", literals,
            "count", rows.size() + 1));
  }

  private String timesStatement(List<Row> rows, String sourceTime, String digest, Cut cut) {
    String ownTimes =
        rows.stream()
            .filter(row -> !row.current() && !row.time().isEmpty())
            .map(row -> "/" + row.id() + "=" + row.time())
            .collect(joining());
    return Templates.render(
        "table-times",
        Map.of(
            "view",
            namespace.qualified(Namespace.TABLE_TIMES),
            "marks",
            namespace.marks(),
            "digest",
            digest,
            "commit",
            cut.commit(),
            "sourceTime",
            sourceTime,
            "ownTimes",
            ownTimes));
  }
}
