package io.combline.cli.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.Part;
import io.combline.core.model.Recopies;
import io.combline.core.model.Segment;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.engine.context.Policy;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;

/**
 * How large a table's copy is, and what happens to it next.
 *
 * @param baseRows its rows as of its last merge or copy, or those that its first copy has so far
 * @param bytes the size of its files, with those of a copy in progress
 * @param next a phrase such as "merge in 12m 5s"; empty if nothing is planned
 * @param nextMillis when that is due; zero if it has no time
 */
record TableFigures(long baseRows, long bytes, String next, long nextMillis) {
  static final TableFigures NONE = new TableFigures(0, 0, "", 0);

  private record Next(String phrase, long millis) {
    static Next at(String work, long millis, long nowMillis) {
      Duration left = Duration.ofMillis(millis - nowMillis);
      return new Next(work + (left.toSeconds() > 0 ? " in " + Times.brief(left) : " due"), millis);
    }
  }

  static TableFigures of(Table table, Policy policy, long nowMillis) {
    List<TableFileSet> fileSets = table.fileSets();
    long bytes = 0;
    for (TableFileSet files : fileSets) {
      bytes += files.parts().stream().mapToLong(Part::bytes).sum();
      bytes += files.segments().stream().mapToLong(Segment::bytes).sum();
    }
    long rows = fileSets.stream().limit(1).mapToLong(TableFileSet::baseRows).sum();
    Next next =
        switch (table.state()) {
          case COPYING -> new Next(table.copy() == null ? "copy due" : "copy running", 0);
          case STALE -> nextCopy(table, policy.copying(), nowMillis);
          case SNAPSHOT -> new Next("snapshot", 0);
          case CURRENT -> nextMerge(table.requireServed(), policy, nowMillis);
        };
    return new TableFigures(rows, bytes, next.phrase(), next.millis());
  }

  private static Next nextCopy(Table table, Policy.Copying policy, long nowMillis) {
    if (!table.awaitsRecopyRequest()) {
      Recopies last = table.recopies();
      long pauseEnd = last == null ? 0 : last.lastMillis() + last.pause().toMillis();
      return Next.at("copy", Math.max(nowMillis, pauseEnd), nowMillis);
    }
    LocalTime now = LocalTime.ofInstant(Instant.ofEpochMilli(nowMillis), ZoneOffset.UTC);
    return policy
        .recopyWindow()
        .map(window -> window.contains(now) ? 0 : Duration.between(now, window.from()).toMillis())
        .map(
            wait ->
                Next.at(
                    "copy",
                    nowMillis + Math.floorMod(wait, Duration.ofDays(1).toMillis()),
                    nowMillis))
        .orElse(new Next("copy on request", 0));
  }

  private static Next nextMerge(TableFileSet files, Policy policy, long nowMillis) {
    if (files.segments().isEmpty()) {
      return new Next("", 0);
    }
    long oldest = files.segments().stream().mapToLong(Segment::openedAtMillis).min().orElseThrow();
    long due =
        policy.merging().isDue(files, nowMillis)
            ? nowMillis
            : oldest + policy.merging().interval().toMillis();
    return Next.at("merge", due, nowMillis);
  }

  void json(ObjectNode table) {
    table
        .put("base_rows", baseRows)
        .put("bytes", bytes)
        .put("size", size())
        .put("next", next.isEmpty() ? null : next)
        .put("next_at", Times.instant(nextMillis).orElse(null));
  }

  /** Returns the size as in "1.5 MiB". */
  String size() {
    int unit = (Long.SIZE - 1 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10;
    return unit == 0
        ? bytes + " B"
        : "%.1f %siB".formatted(bytes / Math.pow(1024, unit), "KMGTPE".charAt(unit - 1));
  }
}
