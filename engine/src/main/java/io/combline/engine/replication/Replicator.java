package io.combline.engine.replicator;

import io.combline.core.ComblineException;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.Position;
import io.combline.core.model.PublishedName;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.Table;
import io.combline.core.spi.Source;
import io.combline.engine.capture.LogCapture;
import io.combline.engine.commit.Committer;
import io.combline.engine.copy.CopyCoordinator;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.Retry;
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
public final class Replicator {
  private static final Logger LOG = LoggerFactory.getLogger(Replicator.class);

  /** Where the source stood when a sync began. */
  private static final class Goal {
    private @Nullable Position end;
    private long millis;
    private long gaps;
    private boolean reached;
  }

  private final TaskContext tasks;
  private final Source source;
  private final LogCapture capture;
  private final CopyCoordinator copies;
  private final Committer committer;

  private final Retry retry;
  private final boolean continuous;
  private final List<Goal> goals = new ArrayList<>();
  private final Map<Long, String> announced = new HashMap<>();
  private final Set<Long> announcedDrops = new HashSet<>();
  private int syncs;
  private boolean configured;
  private boolean discovered;
  private boolean reading;
  private long seenGaps;

  public Replicator(
      TaskContext tasks, LogCapture capture, Committer committer, boolean continuous) {
    this.tasks = tasks;
    this.source = tasks.context().source();
    this.capture = capture;

    this.copies = new CopyCoordinator(tasks, capture);
    this.committer = committer;
    this.retry = tasks.context().newRetry("reading the source");
    this.continuous = continuous;
    tasks.pending().dropped().forEach(kept -> announcedDrops.add(kept.table().id()));
  }

  /** For other threads: returns once every table is up to now, or has had its tries. */
  public void sync(List<Long> recopied) throws InterruptedException {
    tasks
        .loop()
        .run(
            () -> {
              recopied.forEach(id -> tasks.pending().table(id).ifPresent(copies::request));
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
              .formatted(tasks.context().name(), server));
    }
    tasks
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
      tasks
          .loop()
          .run(
              () ->
                  retry.attempt(
                      () ->
                          tasks
                              .pending()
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
    tasks
        .loop()
        .run(
            () -> {
              goals.add(goal);
              syncs++;
              retry.resetBackoff();
            });
    try {
      tasks.loop().await(() -> goal.reached && enough.getAsBoolean(), this::throwIfTimedOut);
    } finally {
      tasks
          .loop()
          .post(
              () -> {
                goals.remove(goal);
                syncs--;
              });
    }
    committer.awaitPublished();
    tasks.loop().run(() -> retry.attempt(() -> capture.confirm(committer.committedState())));
  }

  private void throwIfTimedOut() {
    retry.throwIfTimedOut();

    committer.throwIfTimedOut();
  }

  /** Returns whether it spent time on the log, so that the owner need not rest. */
  public boolean advance() {
    if (!continuous && syncs == 0) {
      return false;
    }
    boolean worked = retry.attempt(this::step);
    announceStaleTables();
    announceDroppedTables();
    return worked && reading;
  }

  private void step() {
    reading = false;
    if (!capture.prove(committer.committedState())) {
      committer.flush();
      return;
    }
    if (!configured) {
      copies.followConfig();
      configured = true;
    }
    capture.connect();
    capture.confirm(committer.committedState());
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
    reading = !committer.isFull() && (continuous || needsLog());
    if (reading) {
      capture.read(() -> !continuous && !needsLog());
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
        goal.millis = source.completeThroughMillis(tasks.context().clock().millis());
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
        tasks.pending().completeThrough(goal.millis);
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
    for (Table table : tasks.pending().sourceTables()) {
      String reason = table.reason();
      if (reason != null && table.publishedName() != null) {
        reasons.put(table.id(), reason);
        if (table.copy() == null && !reason.equals(announced.get(table.id()))) {
          LOG.warn("{}: {} is stale: {}", tasks.context().name(), table.name(), reason);
        }
      }
    }
    announced.clear();
    announced.putAll(reasons);
  }

  private void announceDroppedTables() {
    Collection<DroppedTable> dropped = tasks.pending().dropped();
    for (DroppedTable kept : dropped) {
      PublishedName publishedName = kept.table().publishedName();
      if (!announcedDrops.contains(kept.table().id())) {
        LOG.warn(
            "{}: {} is no longer copied: {}. Its last state is kept for dropped.keep, {}.",
            tasks.context().name(),
            kept.table().name(),
            kept.reason(),
            publishedName == null ? "without a view" : "as " + publishedName.dotted());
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
