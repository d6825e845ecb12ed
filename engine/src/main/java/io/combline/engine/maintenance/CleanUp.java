package io.combline.engine.maintenance;

import io.combline.core.ComblineException;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.Folder;
import io.combline.core.model.Retired;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.spi.Maintenance;
import io.combline.core.spi.SourceStorage;
import io.combline.engine.commit.CommitReader;
import io.combline.engine.commit.Committer;
import io.combline.engine.commit.Publisher;
import io.combline.engine.context.SourceContext;
import io.combline.engine.delivery.TargetAppliers;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.EventLoop;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the folders and manifests that no reader needs any more. Whatever it fails to delete, it
 * meets again at the next sweep.
 */
public final class CleanUp {
  private static final Logger LOG = LoggerFactory.getLogger(CleanUp.class);
  private static final String JOB = "deleting old files";
  private static final Duration RESPONSES_KEPT = Duration.ofDays(1);

  private final SourceContext context;
  private final EventLoop loop;
  private final PendingCommit pending;
  private final SourceStorage storage;
  private final Committer committer;
  private final Publisher publisher;
  private final List<CommitReader> readers;
  private final Maintenance maintenance;
  private final AbandonedViews abandonedViews;
  private final long firstOwnPart;
  private final Worker thread;
  private boolean leftoversRetired;

  CleanUp(
      TaskContext tasks,
      Committer committer,
      Publisher publisher,
      TargetAppliers targets,
      Maintenance maintenance) {
    this.context = tasks.context();
    this.loop = tasks.loop();
    this.pending = tasks.pending();
    this.storage = context.storage();
    this.committer = committer;
    this.publisher = publisher;
    this.readers = Stream.concat(Stream.of(publisher), targets.readers().stream()).toList();
    this.maintenance = maintenance;
    this.abandonedViews = new AbandonedViews(tasks, committer);
    this.firstOwnPart = tasks.partIds().first();
    this.thread = loop.newWorker("clean-up", 1);
  }

  void sweepEvery(Duration pause) {
    thread.every(pause, this::deleteUnneeded);
  }

  /** Deletes what is due now. A failure is only logged and shown in the status. */
  public void sweep() throws InterruptedException {
    thread.run(this::deleteUnneeded);
  }

  private void deleteUnneeded() throws InterruptedException {
    try {
      if (!leftoversRetired) {
        retireLeftovers();
        storage.marks().deleteTargetsExcept(context.targetNames());
        leftoversRetired = true;
      }
      long keptSince = context.clock().millis() - context.policy().keepDropped().toMillis();
      forgetDropped(kept -> kept.droppedAtMillis() <= keptSince)
          .forEach(line -> LOG.info("{}: {}", context.name(), line));
      CommitReader.Needs needs =
          readers.stream()
              .map(CommitReader::needs)
              .reduce(CommitReader.Needs.NOTHING, CommitReader.Needs::and);
      deleteRetired(needs.keeps().negate());
      storage.commits().deleteAttemptsThrough(committer.committed());
      storage.commits().expireBefore(needs.oldestCommit());
      storage.mailbox().expire(RESPONSES_KEPT);
      context.metrics().recovered(JOB);
    } catch (ComblineException e) {
      context.metrics().failedInBackground(JOB, e);
      LOG.warn(
          "{}: cannot delete old files now, and will try again. {}",
          context.name(),
          e.getMessage());
    }
  }

  /** Removes the chosen dropped tables from the state, and returns a message for each. */
  public List<String> forgetDropped(Predicate<DroppedTable> chosen) throws InterruptedException {
    List<Table> forgotten =
        loop.call(
            () -> {
              List<Table> tables =
                  pending.dropped().stream().filter(chosen).map(DroppedTable::table).toList();
              tables.forEach(pending::remove);
              return tables;
            });
    return forgotten.stream()
        .map(table -> "Deleted the last state of the dropped table " + table.name())
        .toList();
  }

  /**
   * Deletes every retired folder that no view reads, without waiting for the grace period or the
   * targets. Throws if Hive refuses to drop one.
   */
  public void eraseNow() throws InterruptedException {
    List<Folder> left =
        thread.call(
            () -> {
              retireLeftovers();
              committer.awaitPublished();
              storage.commits().deleteAttemptsThrough(committer.committed());
              return deleteRetired(entry -> true);
            });
    if (!left.isEmpty()) {
      throw ComblineException.outside(
          "Cannot delete %d old folders of %s, such as %s: Hive refuses to drop their tables or partitions.\nThe log has its reason. Fix that, and run the command again."
              .formatted(left.size(), context.name(), left.get(0).path()),
          null);
    }
  }

  /** Earlier owners may have died with parts that they had written but not committed. */
  private void retireLeftovers() throws InterruptedException {
    abandonedViews.retireTombstonesIfReplaced();
    List<Folder> found = storage.files().parts();
    // A job stores its plan before it writes a part. Asking after the listing therefore ensures
    // that no running job's part is taken for a leftover.
    Set<Folder> inProgress = maintenance.partsInProgress(firstOwnPart);
    Set<Folder> known = loop.call(pending::knownFolders);
    List<Folder> leftovers =
        found.stream()
            .filter(
                part ->
                    part.id() < firstOwnPart && !inProgress.contains(part) && !known.contains(part))
            .filter(part -> !abandonedViews.isTombstone(part))
            .toList();
    loop.run(() -> pending.retireUnlisted(leftovers));
  }

  /** Deletes the chosen folders that no view lists. Returns those that Hive refuses to drop. */
  private List<Folder> deleteRetired(Predicate<Retired> chosen) throws InterruptedException {
    List<Folder> due =
        loop.call(pending::retired).stream()
            .filter(entry -> entry.unreadSinceMillis() != 0 && chosen.test(entry))
            .map(Retired::folder)
            .toList();
    List<Folder> dropped = due.isEmpty() ? due : publisher.drop(due);
    if (!dropped.isEmpty()) {
      delete(dropped);
    }
    Set<Folder> deleted = Set.copyOf(dropped);
    return due.stream().filter(folder -> !deleted.contains(folder)).toList();
  }

  private void delete(List<Folder> expired) throws InterruptedException {
    expired.forEach(folder -> storage.files().delete(folder, abandonedViews::mayRead));
    if (!abandonedViews.exist()) {
      deleteEmptiedTables(expired);
    }
    loop.run(() -> pending.deleted(expired));
  }

  private void deleteEmptiedTables(List<Folder> expired) throws InterruptedException {
    SourceState state = loop.call(pending::current);
    Set<Folder> deleted = Set.copyOf(expired);
    Set<Long> emptied =
        expired.stream().map(Folder::tableId).collect(Collectors.toCollection(TreeSet::new));
    emptied.removeIf(
        id ->
            id > state.lastTableId()
                || state.table(id).isPresent()
                || state.dropped().containsKey(id)
                || state.histories().containsKey(id));
    state.retired().stream()
        .map(Retired::folder)
        .filter(folder -> !deleted.contains(folder))
        .forEach(folder -> emptied.remove(folder.tableId()));
    emptied.forEach(storage.files()::deleteTable);
  }
}
