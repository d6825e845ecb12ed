package io.combline.engine.maintenance;

import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.spi.HourFlags;
import io.combline.engine.commit.Committer;
import io.combline.engine.commit.Publisher;
import io.combline.engine.context.SourceContext;
import io.combline.engine.delivery.TargetAppliers;
import io.combline.engine.replication.Replicator;
import io.combline.engine.state.TaskContext;
import io.combline.engine.status.CompleteThrough;
import io.combline.engine.status.Status;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Puts an hour's {@link HourFlags flag} once every table's view is complete through the end of that
 * hour. Without Hive, every target must be. Hours get their flags in order, and none is left out.
 */
public final class HourFlagger {
  private static final Duration HOUR = Duration.ofHours(1);

  private final TaskContext tasks;
  private final SourceContext context;
  private final Committer committer;
  private final Publisher publisher;
  private final Replicator replicator;
  private final TargetAppliers targets;
  private final Worker thread;

  /** A source's first flag is for the last hour that ended before its first owner started. */
  private final Instant firstHour;

  private @Nullable Instant next;

  HourFlagger(
      TaskContext tasks,
      Committer committer,
      Publisher publisher,
      Replicator replicator,
      TargetAppliers targets) {
    this.tasks = tasks;
    this.context = tasks.context();
    this.committer = committer;
    this.publisher = publisher;
    this.replicator = replicator;
    this.targets = targets;
    this.thread = tasks.loop().newWorker("flag", 1);
    this.firstHour = now().truncatedTo(ChronoUnit.HOURS).minus(HOUR);
  }

  Worker thread() {
    return thread;
  }

  /** Puts the flags that are due, once Hive has been seen to hold what was published. */
  void flagIfDue() throws InterruptedException {
    if (hasEndedBy(now()) && hasEndedBy(completeThrough())) {
      publisher.auditNow();
      committer.awaitPublished();
      flag();
    }
  }

  /** Puts the flags that are due. A sync has just compared Hive, so this does not. */
  public void afterSync() throws InterruptedException {
    thread.run(this::flag);
  }

  private void flag() throws InterruptedException {
    Instant complete = completeThrough();
    if (!hasEndedBy(complete) || isDeposed()) {
      return;
    }
    Instant hour = next();
    for (; !hour.plus(HOUR).isAfter(complete); hour = hour.plus(HOUR)) {
      flags().put(hour);
    }
    flags().saveNext(hour);
    next = hour;
    context.policy().retention().flags().map(now()::minus).ifPresent(flags()::deleteBefore);
  }

  /** Whether the hour that is next in line has ended by a time. */
  private boolean hasEndedBy(Instant time) {
    return !next().plus(HOUR).isAfter(time);
  }

  private Instant next() {
    if (next == null) {
      Optional<Instant> saved = flags().next();
      if (saved.isEmpty()) {
        // The first copy may outlast this owner, and its hours must get their flags too.
        flags().saveNext(firstHour);
      }
      next = saved.orElse(firstHour);
    }
    return next;
  }

  /** Returns the time through which all tables are complete, also those not yet committed. */
  private Instant completeThrough() throws InterruptedException {
    Optional<SourceState> newest =
        tasks
            .loop()
            .call(
                () ->
                    Optional.of(tasks.pending().current())
                        .filter(unused -> replicator.knowsAllTables()));
    Optional<Status> status =
        newest
            .filter(state -> state.sourceTables().stream().noneMatch(HourFlagger::isDamaged))
            .flatMap(publisher::statusOf)
            .map(found -> found.withoutHive() ? found.withTargets(targets.marks()) : found);
    return Instant.ofEpochMilli(
        status.stream()
            .flatMap(found -> CompleteThrough.allOf(found).stream())
            .mapToLong(CompleteThrough::millis)
            .min()
            .orElse(0));
  }

  /** A damaged table still has the time of its last right state, but its view fails. */
  private static boolean isDamaged(Table table) {
    return table.served() != null && table.requireServed().damage() != null;
  }

  /** A later owner may have tables that this one does not know. */
  private boolean isDeposed() throws InterruptedException {
    long stored = context.storage().commits().head().commit();
    return stored > tasks.loop().call(() -> tasks.pending().sealed().commit());
  }

  private HourFlags flags() {
    return context.storage().marks().hourFlags();
  }

  private Instant now() {
    return Instant.ofEpochMilli(context.clock().millis());
  }
}
