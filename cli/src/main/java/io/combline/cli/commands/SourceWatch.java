package io.combline.cli.commands;

import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.engine.status.CompleteThrough;
import io.combline.engine.status.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/**
 * Finds what {@code wait} still waits for in one source.
 *
 * @param tables the tables that were named; empty for all
 */
record SourceWatch(
    Supplier<Status> status, List<TableName> tables, Instant goal, SnapshotRequests snapshots)
    implements AutoCloseable {
  /**
   * Something that has not reached the goal.
   *
   * @param detail the rest of its line, which may change at every poll
   */
  record Obstacle(String what, String detail) {}

  /** Reads the status, and asks for the snapshots that are in the way. */
  List<Obstacle> poll() {
    Status now = status.get();
    List<CompleteThrough> behind =
        CompleteThrough.allOf(now).stream()
            .filter(one -> tables.isEmpty() || tables.contains(one.table().name()))
            .filter(one -> Instant.ofEpochMilli(one.millis()).isBefore(goal))
            .sorted(Comparator.comparing(one -> one.table().state() == Table.State.CURRENT))
            .toList();
    // A snapshot that began before the source had reached the goal would not help.
    if (!Instant.ofEpochMilli(now.completeThroughMillis()).isBefore(goal)) {
      snapshots.ask(
          behind.stream()
              .filter(one -> one.target().isEmpty() && one.table().state() == Table.State.SNAPSHOT)
              .map(one -> one.table().id())
              .toList());
    }
    List<Obstacle> obstacles = new ArrayList<>(missing(now));
    behind.forEach(one -> obstacles.add(describe(now.source(), one)));
    if (!obstacles.isEmpty()) {
      now.pause().ifPresent(why -> obstacles.add(0, new Obstacle(why.explain(now.source()), "")));
    }
    return obstacles;
  }

  private List<Obstacle> missing(Status now) {
    List<TableName> known = TableArguments.names(now.tables());
    if (tables.isEmpty() && known.isEmpty()) {
      return List.of(new Obstacle(now.source() + " has no table yet", ""));
    }
    return tables.stream()
        .filter(name -> !known.contains(name))
        .map(name -> new Obstacle(now.source() + "." + name + " was dropped or renamed", ""))
        .toList();
  }

  private static Obstacle describe(String source, CompleteThrough behind) {
    Status.Row row = behind.table();
    String state = row.state() == Table.State.SNAPSHOT ? "a snapshot" : row.state().toString();
    return new Obstacle(
        "%s.%s is %s"
            .formatted(source, row.name(), behind.target().map("behind in "::concat).orElse(state)),
        (behind.millis() == 0 ? "" : ", complete through " + Instant.ofEpochMilli(behind.millis()))
            + (row.stale() ? ": " + row.reason() : ""));
  }

  @Override
  public void close() {
    snapshots.close();
  }
}
