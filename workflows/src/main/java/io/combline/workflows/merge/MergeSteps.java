package io.combline.workflows.merge;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.model.Segment;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.hdfs.FileAudit;
import io.combline.hdfs.StoredKeys;
import io.combline.hdfs.TableFolders;
import io.combline.hive.HiveJobs;
import io.combline.hive.session.HiveSession;
import io.combline.workflows.Bugs;
import io.combline.workflows.Setup;
import io.combline.workflows.Workbench;
import io.combline.workflows.commit.Commits;
import io.combline.workflows.state.Draft;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** What a merge consists of, whoever runs its script: plan, run, check, switch. */
public final class MergeSteps {

  /** Where a round of merges stops, and the tables that it has closed there. */
  private record Round(long throughSegment, long throughSeqno, List<Table> tables) {}

  private final Workbench bench;
  private final Setup setup;
  private final Draft draft;
  private final HiveJobs hive;
  private final Commits commits;
  private final TableFolders files;
  private final ExecutorService pool;
  private final Set<HiveSession> sessions = ConcurrentHashMap.newKeySet();

  public MergeSteps(Workbench bench, HiveJobs hive, Commits commits) {
    this.bench = bench;
    this.setup = bench.setup();
    this.draft = bench.draft();
    this.hive = hive;
    this.commits = commits;
    this.files = new TableFolders(setup.folder());
    this.pool = bench.loop().pool("merge", setup.policy().merging().concurrency());
  }

  /**
   * Plans for the chosen tables that have staged lines or old versions, those that have waited
   * longest first. Each plan has its table's whole base, until it is {@link #narrowed}.
   */
  List<MergePlan> plan(Predicate<Table> chosen, int most) throws InterruptedException {
    Round round = bench.loop().call(() -> closeSegments(chosen, most));
    if (round.tables().isEmpty()) {
      return List.of();
    }
    // Only a published version is sure to have its tables in Hive.
    commits.awaitPublished();
    SourceState published = commits.published().orElseThrow();
    List<MergePlan> plans = new ArrayList<>();
    for (Table closed : round.tables()) {
      published
          .table(closed.id())
          .map(Table::served)
          .filter(fileSet -> fileSet.origin() == served(closed).origin())
          .ifPresent(fileSet -> plans.add(plan(closed.id(), fileSet, round)));
    }
    return plans;
  }

  private Round closeSegments(Predicate<Table> chosen, int most) {
    List<Table> tables =
        draft.tables().stream()
            // Hive has no tables for a shadow table, which is merged once it takes its real name.
            .filter(table -> table.served() != null && table.publishedName() != null)
            .filter(table -> served(table).damage() == null)
            .filter(
                table -> !served(table).segments().isEmpty() || served(table).versions().size() > 1)
            .filter(chosen)
            .sorted(Comparator.comparingLong(MergeSteps::oldestSegment))
            .limit(most)
            .toList();
    tables.forEach(table -> draft.put(table.withServed(served(table).withSegmentsClosed())));
    return new Round(draft.sealed().commit(), draft.sealed().seqno(), tables);
  }

  private static TableFileSet served(Table table) {
    return Objects.requireNonNull(table.served());
  }

  private static long oldestSegment(Table table) {
    return served(table).segments().stream().mapToLong(Segment::id).min().orElse(0);
  }

  private MergePlan plan(long tableId, TableFileSet fileSet, Round round) {
    TableFileSet input =
        fileSet.withSegments(
            fileSet.segments().stream().filter(one -> one.id() <= round.throughSegment()).toList());
    return new MergePlan(
        tableId, input, round.throughSegment(), round.throughSeqno(), bench.newPartId(), List.of());
  }

  /** The same merge, of only the parts that it touches, into parts of even size. */
  MergePlan narrowed(MergePlan plan) {
    Rewrite rewrite =
        Rewrite.plan(
            plan.input(),
            setup.policy().merging().partBytes(),
            new StoredKeys(setup.folder(), plan.tableId(), plan.input()));
    return intoNewParts(plan, rewrite);
  }

  private MergePlan intoNewParts(MergePlan plan, Rewrite rewrite) {
    return new MergePlan(
        plan.tableId(),
        plan.input().withParts(rewrite.parts()),
        plan.throughSegment(),
        plan.throughSeqno(),
        bench.newPartIds(rewrite.splitPoints().size() + 1),
        rewrite.splitPoints());
  }

  String script(MergePlan plan) {
    return setup.policy().merging().inQueue(hive.mergeScript(plan));
  }

  /** The plans that no other merge, copy or TRUNCATE has overtaken. */
  List<MergePlan> standing(List<MergePlan> plans) throws InterruptedException {
    return bench.loop().call(() -> plans.stream().filter(this::stands).toList());
  }

  private boolean stands(MergePlan plan) {
    TableFileSet input = plan.input();
    return draft
        .table(plan.tableId())
        .map(Table::served)
        .filter(now -> now.origin() == input.origin() && now.has(input.newest().number()))
        .filter(now -> now.mergedSegment() == input.mergedSegment() && now.damage() == null)
        .filter(now -> now.parts().containsAll(input.parts()))
        .filter(now -> now.segments().containsAll(input.segments()))
        .isPresent();
  }

  /** Narrows the plan, runs its script from this process, and then does as {@link #accept}. */
  Future<Optional<String>> start(MergePlan plan) {
    return start(plan, this::narrowed);
  }

  /** As {@link #start}, for a plan whose last attempt may still be writing its parts. */
  Future<Optional<String>> startAgain(MergePlan plan) {
    return start(
        plan, same -> intoNewParts(same, new Rewrite(same.input().parts(), same.splitPoints())));
  }

  private Future<Optional<String>> start(MergePlan draftPlan, UnaryOperator<MergePlan> complete) {
    return pool.submit(
        () -> {
          if (standing(List.of(draftPlan)).isEmpty()) {
            return Optional.empty();
          }
          List<Folder> outputs = List.of();
          try {
            MergePlan plan = complete.apply(draftPlan);
            outputs = plan.outputs();
            execute(hive.mergeScript(plan), () -> requireIntact(plan.tableId(), plan.input()));
            return accept(plan);
          } catch (RuntimeException | OutOfMemoryError e) {
            discard(outputs);
            throw Bugs.report(setup.name(), "merging", e);
          }
        });
  }

  /** Throws a {@link DamagedFileException} unless all of a file set's files are as committed. */
  public void requireIntact(long tableId, TableFileSet fileSet) {
    new FileAudit(setup.folder()).requireIntact(tableId, fileSet);
  }

  /**
   * Runs a script in a session of its own, which {@link #cancel} ends.
   *
   * @param checkInputs runs if the script fails, and throws if a damaged file is the cause
   */
  public void execute(String script, Runnable checkInputs) {
    try (HiveSession session = HiveSession.open(setup.requireHive())) {
      sessions.add(session);
      try {
        session.runScript(setup.policy().merging().inQueue(script));
      } catch (ComblineException e) {
        if (sessions.contains(session)) {
          checkInputs.run();
        }
        throw e;
      } finally {
        sessions.remove(session);
      }
    }
  }

  /**
   * Checks what a script wrote, and puts it in force.
   *
   * @return a line about it; empty if the plan was overtaken
   */
  Optional<String> accept(MergePlan plan) throws InterruptedException {
    List<Part> written = measure(plan);
    files.deleteAbandonedWork(plan.outputs().get(0));
    return bench.loop().call(() -> apply(plan, written));
  }

  /** Whether the script's last statement has run. It makes the folder even for no rows. */
  boolean wrote(MergePlan plan) {
    return files.exists(plan.outputs().get(0));
  }

  private List<Part> measure(MergePlan plan) {
    List<Part> written =
        plan.outputs().stream().map(part -> files.adopt(part, plan.input().schema())).toList();
    new io.combline.changes.StoredMergeCheck(setup.folder()).require(plan, written);
    return written;
  }

  private Optional<String> apply(MergePlan plan, List<Part> written) {
    // Putting the table back with the parts takes them off this list again.
    retireUnlessInForce(plan.outputs());
    if (!stands(plan)) {
      return Optional.empty();
    }
    Table table = draft.table(plan.tableId()).orElseThrow();
    draft.put(table.withServed(served(table).merged(plan, written)));
    return Optional.of(
        "Merged %,d staged lines of %s".formatted(plan.input().unmergedLines(), table.label()));
  }

  /** Has a merge's parts deleted in time, unless they turn out to have been committed. */
  void discard(List<Folder> parts) {
    bench.loop().post(() -> retireUnlessInForce(parts));
  }

  private void retireUnlessInForce(List<Folder> parts) {
    Set<Folder> inForce =
        parts.stream()
            .findFirst()
            .flatMap(part -> draft.table(part.tableId()))
            .map(Draft::folders)
            .orElse(Set.of());
    parts.stream().filter(part -> !inForce.contains(part)).forEach(draft::retire);
  }

  /** Makes the scripts that this process is running fail. */
  public void cancel() {
    for (HiveSession session : List.copyOf(sessions)) {
      sessions.remove(session);
      session.cancel();
    }
  }
}
