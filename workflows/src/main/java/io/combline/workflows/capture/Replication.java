package io.combline.workflows.capture;

import io.combline.core.ComblineException;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.Position;
import io.combline.core.model.PublishedName;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.Table;
import io.combline.core.spi.Source;
import io.combline.hive.sql.HiveQl;
import io.combline.workflows.Retry;
import io.combline.workflows.Workbench;
import io.combline.workflows.commit.Commits;
import io.combline.workflows.copy.Copies;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the source: always for {@code run}, else only as far as some sync needs. */
public final class Replication {
  private static final Logger LOG = LoggerFactory.getLogger(Replication.class);

  /** Where the source stood when a sync began. */
  private static final class Goal {
    private @Nullable Position end;
    private long millis;
    private long gaps;
    private boolean reached;
  }

  private final Workbench bench;
  private final Source source;
  private final Capture capture;
  private final Copies copies;
  private final Commits commits;

  private final Retry retry;
  private final boolean endless;
  private final List<Goal> goals = new ArrayList<>();
  private final Map<Long, String> announced = new HashMap<>();
  private final Set<Long> announcedDrops = new HashSet<>();
  private int syncs;
  private boolean configured;
  private boolean discovered;
  private boolean reading;
  private long seenGaps;

  public Replication(Workbench bench, Capture capture, Commits commits, boolean endless) {
    this.bench = bench;
    this.source = bench.setup().source();
    this.capture = capture;

    this.copies = new Copies(bench, capture);
    this.commits = commits;
    this.retry = bench.setup().retry("reading the source");
    this.endless = endless;
    bench.draft().dropped().forEach(kept -> announcedDrops.add(kept.table().id()));
  }

  /** For other threads: returns once every table is up to now, or has had its tries. */
  public void sync(List<Long> recopied) throws InterruptedException {
    bench
        .loop()
        .run(
            () -> {
              recopied.forEach(id -> bench.draft().table(id).ifPresent(copies::request));
              copies.beginSync();
            });
    reachNow(copies::settled);
  }

  /** For other threads: has every table copied from the server that the user has seen. */
  public void accept(String serverId) throws InterruptedException {
    ServerIdentity server = source.identity();
    if (!server.id().equals(serverId)) {
      throw ComblineException.user(
          "Cannot accept the server: the process that follows %s reads %s.\nStop that process, or give it this config."
              .formatted(bench.setup().name(), server));
    }
    bench
        .loop()
        .run(
            () -> {
              source.takeOver();
              capture.accept(server);
              copies.allowAnySize();
            });
  }

  /** For the owner's thread: has a table copied again, whatever its size. */
  void repair(Table table) {
    copies.repair(table);
  }

  /** For other threads: has tables copied again, as far as their size allows it unasked. */
  public void copyAgain(List<Long> tableIds, String reason) throws InterruptedException {
    for (long id : tableIds) {
      bench
          .loop()
          .run(
              () ->
                  retry.attempt(
                      () ->
                          bench
                              .draft()
                              .table(id)
                              .ifPresent(table -> copies.suggest(table, reason))));
    }
  }

  /** As {@link #sync}, but waits for no copy. */
  public void catchUp() throws InterruptedException {
    reachNow(() -> true);
  }

  private void reachNow(BooleanSupplier enough) throws InterruptedException {
    Goal goal = new Goal();
    bench
        .loop()
        .run(
            () -> {
              goals.add(goal);
              syncs++;
              retry.startAfresh();
            });
    try {
      bench.loop().await(() -> goal.reached && enough.getAsBoolean(), this::throwIfHopeless);
    } finally {
      bench
          .loop()
          .post(
              () -> {
                goals.remove(goal);
                syncs--;
              });
    }
    commits.awaitPublished();
    bench.loop().run(() -> retry.attempt(() -> capture.confirm(commits.committedState())));
  }

  private void throwIfHopeless() {
    retry.throwIfHopeless();

    commits.throwIfHopeless();
  }

  /** Returns whether it spent time on the log, so that the owner need not rest. */
  public boolean advance() {
    if (!endless && syncs == 0) {
      return false;
    }
    boolean worked = retry.attempt(this::step);
    announceStaleTables();
    announceDroppedTables();
    return worked && reading;
  }

  private void step() {
    reading = false;
    if (!capture.prove(commits.committedState())) {
      commits.flush();
      return;
    }
    if (!configured) {
      copies.followConfig();
      configured = true;
    }
    capture.connect();
    capture.confirm(commits.committedState());
    if (!capture.hasPosition()) {
      return;
    }
    if (capture.gaps() != seenGaps) {
      seenGaps = capture.gaps();
      discovered = false;
      copies.forgetConfirmations();
    }
    if (!discovered && goals.isEmpty()) {
      goals.add(new Goal());
    }
    setGoals();
    reading = !commits.full() && (endless || needsLog());
    if (reading) {
      capture.read(() -> !endless && !needsLog());
    } else {
      capture.endProgress();
    }
    passGoals();
    // Before the log is caught up, an unknown table may yet turn out to be a renamed one.
    if (discovered && capture.gaps() == seenGaps) {
      copies.advance(syncs > 0);
    }
  }

  private void setGoals() {
    for (Goal goal : goals) {
      if (goal.end == null || goal.gaps != capture.gaps()) {
        goal.millis = source.completeThroughMillis(System.currentTimeMillis());
        goal.gaps = capture.gaps();
        goal.end = source.end();
      }
    }
  }

  private void passGoals() {
    for (Goal goal : List.copyOf(goals)) {
      if (goal.gaps == capture.gaps() && capture.reached(Objects.requireNonNull(goal.end))) {
        copies.discover();
        discovered = true;
        bench.draft().completeThrough(goal.millis);
        goal.reached = true;
        goals.remove(goal);
      }
    }
  }

  private boolean needsLog() {
    return goals.stream().anyMatch(goal -> goal.end != null && !capture.reached(goal.end))
        || copies.needLog();
  }

  private void announceStaleTables() {
    Map<Long, String> reasons = new HashMap<>();
    for (Table table : bench.draft().sourceTables()) {
      String reason = table.reason();
      if (reason != null && table.publishedName() != null) {
        reasons.put(table.id(), reason);
        if (table.copy() == null && !reason.equals(announced.get(table.id()))) {
          LOG.warn("{}: {} is stale: {}", bench.setup().name(), table.name(), reason);
        }
      }
    }
    announced.clear();
    announced.putAll(reasons);
  }

  private void announceDroppedTables() {
    Collection<DroppedTable> dropped = bench.draft().dropped();
    for (DroppedTable kept : dropped) {
      PublishedName publishedName = kept.table().publishedName();
      if (!announcedDrops.contains(kept.table().id())) {
        LOG.warn(
            "{}: {} is no longer copied: {}. Its last state is kept for dropped.keep, {}.",
            bench.setup().name(),
            kept.table().name(),
            kept.reason(),
            publishedName == null ? "without a view" : "as " + HiveQl.qualified(publishedName));
      }
    }
    announcedDrops.clear();
    dropped.forEach(kept -> announcedDrops.add(kept.table().id()));
  }

  public void close() {
    copies.close();
    capture.disconnect();
  }
}
