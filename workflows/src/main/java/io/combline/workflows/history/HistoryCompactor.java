package io.combline.workflows.history;

import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Column;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.Part;
import io.combline.core.model.TableSchema;
import io.combline.core.model.UncompactedChanges;
import io.combline.core.spi.Compactions;
import io.combline.core.spi.DamagedFileException;
import io.combline.core.util.Backoff;
import io.combline.core.util.Bugs;
import io.combline.core.util.Clock;
import io.combline.hdfs.CommitTimes;
import io.combline.hdfs.HistoryPartReader;
import io.combline.hdfs.TableFolders;
import io.combline.hive.HiveJobs;
import io.combline.workflows.merge.MergeContext;
import io.combline.workflows.merge.ScriptRunner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rewrites the histories in Hive, one at a time. Compacting moves a history's staged lines into
 * Parquet parts. Trimming removes what is older than the retention. Purging erases deleted data.
 * The public methods return lines that tell the user what was done.
 */
public final class HistoryCompactor {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryCompactor.class);

  private static final Backoff.Rule AFTER_FAILURE = Backoff.Rule.fixed(Duration.ofMinutes(5));

  /**
   * Trimming rewrites each table's oldest lines, so it is done only this many times in one
   * retention period.
   */
  private static final int TRIMS_PER_RETENTION = 10;

  private static final String TRIMMING = "trimming the histories";

  private interface HistoryJob {
    List<String> run(History history, Compactions.HistoryRound round) throws InterruptedException;
  }

  private final MergeContext context;
  private final HiveJobs hive;
  private final Compactions compactions;
  private final ScriptRunner scripts;
  private final ScriptRunner.Series series;
  private final Map<Long, Backoff> backoffs = new HashMap<>();

  /** The names under which the status shows the failing jobs, by history id. */
  private final Map<Long, String> failingJobs = new HashMap<>();

  public HistoryCompactor(MergeContext context, HiveJobs hive, Compactions compactions) {
    this.context = context;
    this.hive = hive;
    this.compactions = compactions;
    this.scripts = new ScriptRunner(context);
    this.series = scripts.newSeries();
  }

  /** Makes the script that is running fail. Any thread may call it. */
  public void cancel() {
    scripts.cancel();
  }

  /** Compacts and trims the histories that are due, except those that failed a short time ago. */
  public synchronized List<String> compactIfDue() throws InterruptedException {
    long now = System.currentTimeMillis();
    Map<Long, History> byId = compactions.pendingState().histories();
    Collection<History> all = byId.values();
    List.copyOf(failingJobs.keySet()).stream()
        .filter(id -> !byId.containsKey(id))
        .forEach(this::recovered);
    boolean trimDue =
        context.historyRetention().stream()
            .anyMatch(
                kept ->
                    all.stream()
                        .anyMatch(
                            one ->
                                backoffElapsed(one)
                                    && now - one.trimmedMillis()
                                        >= kept.toMillis() / TRIMS_PER_RETENTION));
    if (trimDue) {
      return compactAndTrim(this::backoffElapsed);
    }
    Predicate<History> due = history -> backoffElapsed(history) && isDue(history);
    return all.stream().anyMatch(due)
        ? forEachHistory(compactions.closeHistorySegments(due), this::compact)
        : List.of();
  }

  private void recovered(long historyId) {
    Optional.ofNullable(failingJobs.remove(historyId)).ifPresent(compactions::recovered);
  }

  private boolean backoffElapsed(History history) {
    Backoff backoff = backoffs.get(history.id());
    return backoff == null || backoff.hasElapsed();
  }

  private boolean isDue(History history) {
    return history.uncompacted().values().stream()
        .anyMatch(
            changes ->
                changes.opening()
                    || changes.ended()
                    || context
                        .settings()
                        .policy()
                        .isDue(changes.fileSet(), System.currentTimeMillis()));
  }

  /** Compacts the chosen histories, and applies the retention to them. */
  public synchronized List<String> compactAndTrim(Predicate<History> chosen)
      throws InterruptedException {
    if (compactions.pendingState().histories().values().stream().noneMatch(chosen)) {
      return List.of();
    }
    Compactions.HistoryRound round = compactions.closeHistorySegments(chosen);
    Optional<Long> horizon =
        context
            .historyRetention()
            .map(Instant.now()::minus)
            .filter(compactions.committedState()::hasTransactionsSince)
            .map(time -> seqnoAt(time, round));
    return forEachHistory(
        round,
        (history, unused) -> {
          List<String> lines = new ArrayList<>(compact(history, round));
          if (horizon.isPresent()) {
            lines.addAll(applyRetention(history.id(), horizon.get()));
          } else if (context.historyRetention().isPresent()) {
            recordTrimTime(history.id());
          }
          return lines;
        });
  }

  private long seqnoAt(Instant time, Compactions.HistoryRound round) {
    try {
      long seqno =
          Math.min(
              round.seqno(),
              CommitTimes.seqnoAt(context.folder(), compactions.committedState(), time));
      compactions.recovered(TRIMMING);
      return seqno;
    } catch (ComblineException e) {
      compactions.failed(TRIMMING, e);
      throw e;
    }
  }

  /** Erases what the chosen histories have of deleted rows, dropped columns and dropped tables. */
  public synchronized List<String> purge(Predicate<History> chosen) throws InterruptedException {
    return forEachHistory(
        compactions.closeHistorySegments(chosen),
        (history, round) -> {
          if (!history.attached()) {
            return deleteIfEnded(history.id(), round.seqno());
          }
          compact(history, round);
          Optional<HistoryEpoch> epoch = history.rowsAt(round.seqno());
          return epoch.isEmpty() ? List.of() : purge(history.id(), epoch.get(), round.seqno());
        });
  }

  /** Runs a job for each history. A failure does not stop the others, and is thrown at the end. */
  private List<String> forEachHistory(Compactions.HistoryRound round, HistoryJob job)
      throws InterruptedException {
    try (series) {
      return runForEach(round, job);
    }
  }

  private List<String> runForEach(Compactions.HistoryRound round, HistoryJob job)
      throws InterruptedException {
    List<String> lines = new ArrayList<>();
    List<String> failed = new ArrayList<>();
    Fault worst = Fault.OUTSIDE;
    for (History history : round.histories()) {
      try {
        lines.addAll(job.run(history, round));
        recovered(history.id());
      } catch (DamagedFileException e) {
        recovered(history.id());
        lines.add(
            "Skipped the history of %s, which has a damaged file: %s"
                .formatted(history.last().name(), e.summary()));
      } catch (RuntimeException | OutOfMemoryError e) {
        ComblineException failure =
            Bugs.report(LOG::error, context.name(), "rewriting a history", e);
        worst = failure.fault() == Fault.INTERNAL ? Fault.INTERNAL : worst;
        backoffs
            .computeIfAbsent(history.id(), id -> new Backoff(AFTER_FAILURE, Clock.SYSTEM))
            .failed();
        compactions.failed(
            failingJobs.computeIfAbsent(
                history.id(), id -> "rewriting the history of " + history.last().name()),
            failure);
        failed.add(
            "Cannot rewrite the history of " + history.last().name() + ": " + failure.getMessage());
      }
    }
    compactions.awaitPublished();
    if (!failed.isEmpty()) {
      throw new ComblineException(worst, String.join("\n", failed), null);
    }
    return lines;
  }

  private List<String> compact(History history, Compactions.HistoryRound round)
      throws InterruptedException {
    HistoryRewrite rewrite = rewrite(history);
    rewrite.append(round.seqno(), context.settings().partBytes() / 2);
    run(
        history,
        rewrite,
        now -> {
          History result = now;
          for (UncompactedChanges before : history.uncompacted().values()) {
            UncompactedChanges changes =
                Objects.requireNonNull(now.uncompacted().get(before.since()));
            if (before.ended()) {
              result = result.withoutUncompacted(changes);
            } else if (before.opening()
                || !before.fileSet().segments().isEmpty()
                || before.fileSet().versions().size() > 1) {
              result = result.withUncompacted(changes.compacted(before, round.commit()));
            }
          }
          return result;
        });
    return rewrite.folders().isEmpty()
        ? List.of()
        : List.of("Compacted the history of " + history.last().name());
  }

  private List<String> applyRetention(long id, long seqno) throws InterruptedException {
    List<String> lines = new ArrayList<>();
    for (History history : current(id)) {
      if (!history.attached() && history.last().from() <= seqno) {
        return deleteIfEnded(id, seqno);
      }
      if (history.stored().damage() == null && trim(history, seqno, false)) {
        lines.add("Trimmed the history of %s to seqno %d".formatted(history.last().name(), seqno));
      }
      recordTrimTime(id);
    }
    return lines;
  }

  private void recordTrimTime(long id) throws InterruptedException {
    compactions.updateHistory(id, List.of(), now -> now.trimmedAt(System.currentTimeMillis()));
  }

  /**
   * Moves the horizon, which is the oldest seqno that a history can show, forward to a seqno.
   *
   * @param forceRewrite whether to rewrite even if no lines lie between the old and the new horizon
   * @return whether any part was rewritten
   */
  private boolean trim(History history, long seqno, boolean forceRewrite)
      throws InterruptedException {
    long horizon = Math.max(seqno, history.horizon());
    Optional<HistoryEpoch> epoch = history.rowsAt(horizon);
    HistoryRewrite rewrite = rewrite(history);
    if (epoch.isPresent()
        && (forceRewrite || (horizon > history.horizon() && rewrite.hasLinesThrough(horizon)))) {
      rewrite.trim(epoch.get(), horizon);
    }
    long firstEpoch = epoch.map(HistoryEpoch::from).orElse(0L);
    run(
        history,
        rewrite,
        now ->
            now.withStored(now.stored().withValidFrom(horizon))
                .withEpochs(
                    now.epochs().stream().filter(one -> one.from() >= firstEpoch).toList()));
    return !rewrite.folders().isEmpty();
  }

  private List<String> purge(long id, HistoryEpoch epoch, long seqno) throws InterruptedException {
    List<String> report = List.of("Purged the history of " + epoch.name());
    if (current(id).stream()
        .allMatch(one -> isUnchangedSincePurge(one) || hasOnlyItsFirstRows(one, epoch))) {
      compactions.updateHistory(id, List.of(), now -> now.purgedThrough(seqno));
      return report;
    }
    TableSchema schema = epoch.requireSchema();
    // Only the key tells which of the older rows still exist. So the lines from before the
    // current key are trimmed away first, or all older lines if there is no key.
    for (History history : current(id)) {
      Optional<Long> horizon =
          schema.key().isEmpty() ? Optional.of(seqno) : startOfKey(history, epoch);
      if (horizon.isPresent()) {
        trim(history, horizon.get(), true);
      }
    }
    for (History history : current(id)) {
      HistoryRewrite rewrite = rewrite(history);
      if (!schema.key().isEmpty()) {
        rewrite.purge(epoch);
      }
      run(
          history,
          rewrite,
          now ->
              now.purgedThrough(seqno)
                  .withEpochs(
                      now.epochs().stream()
                          .map(one -> withoutDroppedColumns(one, epoch))
                          .toList()));
    }
    return report;
  }

  /**
   * Whether the last purge has seen all of a history's compacted lines, and its present columns.
   */
  private static boolean isUnchangedSincePurge(History history) {
    return history.last().from() <= history.purgedSeqno()
        && history.stored().parts().stream()
            .allMatch(part -> History.highestSeqno(part) <= history.purgedSeqno());
  }

  /** Whether a history's compacted lines are just the rows with which it began. */
  private boolean hasOnlyItsFirstRows(History history, HistoryEpoch epoch) {
    if (history.stored().versions().size() > 1
        || history.stored().parts().stream()
            .anyMatch(part -> History.lowestSeqno(part) < epoch.since())) {
      return false;
    }
    return !new HistoryPartReader(context.folder(), history, epoch.since() + 1, Long.MAX_VALUE)
        .hasLines();
  }

  /**
   * Returns the seqno at which the table got the key that it has in an epoch, or nothing if it
   * always had that key.
   */
  private static Optional<Long> startOfKey(History history, HistoryEpoch epoch) {
    List<HistoryEpoch> upToIt =
        history.epochs().stream()
            .filter(one -> one.schema() != null && one.from() <= epoch.from())
            .toList();
    for (int i = upToIt.size() - 1; i > 0; i--) {
      if (!keyOf(upToIt.get(i - 1)).equals(keyOf(epoch))) {
        return Optional.of(upToIt.get(i).from());
      }
    }
    return Optional.empty();
  }

  private static List<?> keyOf(HistoryEpoch epoch) {
    return epoch.requireSchema().keyColumns().stream()
        .map(column -> List.of(column.id(), column.type()))
        .toList();
  }

  private static HistoryEpoch withoutDroppedColumns(HistoryEpoch old, HistoryEpoch last) {
    TableSchema schema = old.schema();
    if (schema == null || old.from() >= last.from()) {
      return old;
    }
    List<Column> kept =
        schema.columns().stream().filter(one -> last.requireSchema().has(one.id())).toList();
    return old.withSchema(schema.reshaped(kept, schema.key()));
  }

  /** Deletes a history that had ended by a seqno. */
  private List<String> deleteIfEnded(long id, long seqno) throws InterruptedException {
    return compactions.removeHistoryEndedBy(id, seqno).stream()
        .map(one -> "Deleted the history of " + one.last().name())
        .toList();
  }

  /** Returns the history as it is now, or an empty list if it has been deleted. */
  private List<History> current(long id) throws InterruptedException {
    return compactions.pendingHistory(id).stream().toList();
  }

  private HistoryRewrite rewrite(History history) {
    return new HistoryRewrite(
        history, hive.historyStatements(history), () -> compactions.newPartIds(1));
  }

  /** Runs a rewrite, and commits its parts together with another change of the history. */
  private void run(History history, HistoryRewrite rewrite, UnaryOperator<History> otherChange)
      throws InterruptedException {
    TableFolders files = new TableFolders(context.folder());
    Runnable checkInputs = () -> rewrite.forEachInput(files::requireIntact);
    List<Part> parts;
    try {
      rewrite.script().ifPresent(script -> series.run(script, checkInputs));
      checkInputs.run();
      parts = rewrite.result(files);
    } catch (ComblineException e) {
      compactions.discard(rewrite.folders());
      throw e;
    }
    compactions.updateHistory(
        history.id(),
        rewrite.folders(),
        now ->
            lostFiles(history, now)
                ? now
                : otherChange.apply(now.withStored(now.stored().withParts(parts))));
  }

  /** Whether damage has taken some of its files from a history since a rewrite was planned. */
  private static boolean lostFiles(History before, History now) {
    return now.stored().damage() != null
        || !now.uncompacted().keySet().containsAll(before.uncompacted().keySet());
  }
}
