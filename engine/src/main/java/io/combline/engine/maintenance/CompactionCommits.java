package io.combline.engine.maintenance;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.History;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.model.Segment;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.UncompactedChanges;
import io.combline.core.spi.Compactions;
import io.combline.engine.commit.Committer;
import io.combline.engine.commit.Publisher;
import io.combline.engine.delivery.TargetAppliers;
import io.combline.engine.state.PartIds;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.EventLoop;
import io.combline.engine.task.SourceMetrics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The engine's side of merges and of history compaction. It fixes a job's input by closing
 * segments, and commits the job's output only if that input is still what the table or history has.
 */
final class CompactionCommits implements Compactions {
  /** The tables whose segments were closed after one commit. Later lines go to new segments. */
  private record Closed(long commit, long seqno, List<Table> tables) {}

  private final EventLoop loop;
  private final PendingCommit pending;
  private final PartIds partIds;
  private final Committer committer;
  private final SourceMetrics metrics;
  private final Publisher publisher;
  private final TargetAppliers targets;

  CompactionCommits(
      TaskContext tasks, Committer committer, Publisher publisher, TargetAppliers targets) {
    this.loop = tasks.loop();
    this.pending = tasks.pending();
    this.partIds = tasks.partIds();
    this.committer = committer;
    this.metrics = tasks.context().metrics();
    this.publisher = publisher;
    this.targets = targets;
  }

  @Override
  public void failed(String job, ComblineException failure) {
    metrics.failedInBackground(job, failure);
  }

  @Override
  public void recovered(String job) {
    metrics.recovered(job);
  }

  @Override
  public SourceState committedState() {
    return committer.committedState();
  }

  @Override
  public SourceState pendingState() throws InterruptedException {
    return loop.call(pending::current);
  }

  @Override
  public Optional<History> pendingHistory(long id) throws InterruptedException {
    return loop.call(() -> pending.history(id));
  }

  @Override
  public void awaitPublished() throws InterruptedException {
    committer.awaitPublished();
  }

  @Override
  public boolean isAwaitedByTarget(Table table) {
    return targets.anyNeedsOldVersion(table.id(), table.requireServed());
  }

  @Override
  public long newPartIds(int count) {
    return partIds.reserve(count);
  }

  @Override
  public List<MergePlan> planMerges(Predicate<Table> chosen, int most) throws InterruptedException {
    Closed closed = loop.call(() -> closeSegments(chosen, most));
    if (closed.tables().isEmpty()) {
      return List.of();
    }
    // Only a published version is sure to have its tables in Hive.
    committer.awaitPublished();
    SourceState published = publisher.published().orElseThrow();
    List<MergePlan> plans = new ArrayList<>();
    for (Table table : closed.tables()) {
      published
          .table(table.id())
          .map(Table::served)
          .filter(fileSet -> fileSet.origin() == table.requireServed().origin())
          .ifPresent(fileSet -> plans.add(plan(table.id(), fileSet, closed)));
    }
    return plans;
  }

  private Closed closeSegments(Predicate<Table> chosen, int most) {
    // Hive does not know a shadow table until it takes its real name.
    boolean mergesShadows = !pending.sealed().views().published();
    List<Table> tables =
        pending.tables().stream()
            .filter(table -> table.hasUnmergedFiles() && table.requireServed().damage() == null)
            .filter(table -> mergesShadows || table.publishedName() != null)
            .filter(chosen)
            .sorted(Comparator.comparingLong(CompactionCommits::oldestSegment))
            .limit(most)
            .toList();
    tables.forEach(this::closeSegments);
    return new Closed(pending.sealed().commit(), pending.sealed().seqno(), tables);
  }

  private void closeSegments(Table table) {
    pending.put(table.withServed(table.requireServed().withSegmentsClosed()));
  }

  private static long oldestSegment(Table table) {
    return table.requireServed().segments().stream().mapToLong(Segment::id).min().orElse(0);
  }

  private MergePlan plan(long tableId, TableFileSet fileSet, Closed closed) {
    TableFileSet input =
        fileSet.withSegments(
            fileSet.segments().stream().filter(one -> one.id() <= closed.commit()).toList());
    return new MergePlan(
        tableId, input, closed.commit(), closed.seqno(), partIds.reserve(1), List.of());
  }

  @Override
  public List<MergePlan> stillValid(List<MergePlan> plans) throws InterruptedException {
    return loop.call(() -> plans.stream().filter(this::isValid).toList());
  }

  private boolean isValid(MergePlan plan) {
    TableFileSet input = plan.input();
    return pending
        .table(plan.tableId())
        .map(Table::served)
        .filter(now -> now.origin() == input.origin() && now.has(input.newest().number()))
        .filter(now -> now.mergedSegment() == input.mergedSegment() && now.damage() == null)
        .filter(now -> Set.copyOf(now.parts()).containsAll(input.parts()))
        .filter(now -> now.segments().containsAll(input.segments()))
        .isPresent();
  }

  @Override
  public Optional<Table> commitMerge(MergePlan plan, List<Part> written)
      throws InterruptedException {
    return loop.call(
        () -> {
          Optional<Table> table = replaceInput(plan, fileSet -> fileSet.merged(plan, written));
          pending.retireUnlisted(plan.outputs());
          return table;
        });
  }

  /** Does as {@link #commitMerge}, but gives up the input's rows. The table then lacks them. */
  Optional<Table> commitExpiry(MergePlan plan) throws InterruptedException {
    return loop.call(
        () -> replaceInput(plan, fileSet -> fileSet.merged(plan, List.of()).lackingRows()));
  }

  private Optional<Table> replaceInput(MergePlan plan, UnaryOperator<TableFileSet> change) {
    Optional<Table> table = pending.table(plan.tableId()).filter(unused -> isValid(plan));
    table.ifPresent(old -> pending.put(old.withServed(change.apply(old.requireServed()))));
    return table;
  }

  @Override
  public void discard(List<Folder> parts) {
    loop.post(() -> pending.retireUnlisted(parts));
  }

  @Override
  public HistoryRound closeHistorySegments(Predicate<History> chosen) throws InterruptedException {
    committer.awaitPublished();
    HistoryRound round = loop.call(() -> closeSegmentsOf(chosen));
    committer.awaitPublished();
    return round;
  }

  private HistoryRound closeSegmentsOf(Predicate<History> chosen) {
    SourceState sealed = pending.sealed();
    List<History> histories = sealed.histories().values().stream().filter(chosen).toList();
    for (History history : histories) {
      for (UncompactedChanges changes : history.uncompacted().values()) {
        pending
            .table(changes.tableId())
            .filter(table -> table.served() != null)
            .ifPresent(this::closeSegments);
      }
    }
    return new HistoryRound(sealed.commit(), sealed.seqno(), histories);
  }

  @Override
  public void updateHistory(long id, List<Folder> written, UnaryOperator<History> change)
      throws InterruptedException {
    loop.run(
        () -> {
          Optional<History> old = pending.history(id);
          old.map(change).filter(changed -> !changed.equals(old.get())).ifPresent(pending::put);
          pending.retireUnlisted(written);
        });
  }

  @Override
  public Optional<History> removeHistoryEndedBy(long id, long seqno) throws InterruptedException {
    return loop.call(
        () -> {
          Optional<History> ended =
              pending.history(id).filter(one -> !one.attached() && one.last().from() <= seqno);
          ended.ifPresent(pending::remove);
          return ended;
        });
  }
}
