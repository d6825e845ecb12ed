package io.combline.workflows.delivery;

import static java.util.stream.Collectors.toSet;

import io.combline.core.model.Folder;
import io.combline.core.model.Retired;
import io.combline.core.model.SourceState;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TargetMark;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetProgress.Wait;
import io.combline.workflows.Loop;
import io.combline.workflows.Workbench;
import io.combline.workflows.capture.Replication;
import io.combline.workflows.commit.Commits;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A source's targets, each on a thread of its own, and what storage must keep for them. */
public final class Couriers {
  /** What the targets needed at one moment. */
  public record Needs(long oldestCommit, Predicate<Retired> keeps) {}

  private final Workbench bench;
  private final List<Courier> all;
  private final ExecutorService pool;

  public Couriers(Workbench bench, Commits commits, Replication replication) {
    this.bench = bench;
    this.all =
        bench.setup().targets().stream()
            .map(target -> new Courier(bench, target, commits, replication))
            .toList();
    this.pool = bench.loop().pool("target", 0);
  }

  public void startTimers() {
    all.forEach(courier -> bench.loop().start(pool, courier::deliverRegularly));
  }

  /** As {@link Courier#deliverNow}. Returns whether some target waits for a new copy. */
  public boolean deliverNow() throws InterruptedException {
    List<Future<Boolean>> deliveries =
        all.stream()
            .map(
                courier ->
                    pool.submit(
                        () -> {
                          courier.deliverNow();
                          return courier.waitingFor(Wait.NEW_COPY);
                        }))
            .toList();
    boolean waiting = false;
    for (Future<Boolean> progress : deliveries) {
      waiting |= Loop.valueOf(progress);
    }
    return waiting;
  }

  /** By name. */
  public Map<String, TargetMark> marks() {
    return all.stream().collect(Collectors.toMap(Courier::name, Courier::mark));
  }

  /** Whether a target has yet to load a file set, or to take up its columns, and is waited for. */
  public boolean awaitedByAny(long tableId, TableFileSet fileSet) {
    return tableId != SourceState.TRANSACTIONS
        && all.stream()
            .anyMatch(
                courier -> {
                  TargetProgress progress = courier.mark().progress();
                  return !progress.has(tableId, fileSet)
                      && courier.isKept(progress.commitOf(tableId));
                });
  }

  /**
   * A target that is behind keeps staged lines only: if it has to load, it takes the newest base.
   */
  public Needs needs() {
    long oldest = Long.MAX_VALUE;
    Predicate<Retired> keeps = entry -> false;
    for (Courier courier : all) {
      courier.cancelIfOverdue();
      long reading = courier.readingCommit();
      TargetProgress progress = courier.mark().progress();
      Set<Long> kept =
          Stream.concat(
                  Stream.of(progress.commit()),
                  progress.tables().values().stream().map(TargetProgress.TableProgress::commit))
              .distinct()
              .filter(courier::isKept)
              .collect(toSet());
      oldest = kept.stream().reduce(Math.min(oldest, reading), Math::min);
      keeps =
          keeps.or(
              entry -> {
                Folder folder = entry.folder();
                long commit = progress.commitOf(folder.tableId());
                return folder.tableId() != SourceState.TRANSACTIONS
                    && (entry.commit() > reading
                        || (folder.kind() == Folder.Kind.SEGMENT
                            && entry.commit() > commit
                            && kept.contains(commit)));
              });
    }
    return new Needs(oldest, keeps);
  }

  public void cancel() {
    all.forEach(Courier::cancel);
  }
}
