package io.combline.engine;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetSettings;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Target;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A simulated target. Like a real one, it loads a table once, then applies the lines of each later
 * commit, and keeps its position in the same transaction as its rows.
 */
final class FakeWarehouse {
  private static final TargetSettings SETTINGS =
      new TargetSettings("mart", Duration.ofSeconds(2), Duration.ofDays(1));

  private record Loaded(Rows rows, int origin, int version, long commit) {}

  private final Simulation simulation;
  private Map<Long, Loaded> tables = Map.of();
  private TargetProgress progress = TargetProgress.none(0);

  FakeWarehouse(Simulation simulation) {
    this.simulation = simulation;
  }

  TargetProgress progress() {
    return progress;
  }

  Target connect(SimulatedProcess process) {
    return new Target() {
      @Override
      public TargetSettings settings() {
        return SETTINGS;
      }

      @Override
      public TargetProgress deliver(
          SourceState state, long completeThroughMillis, boolean retryFailedTables) {
        process.call(Hazard.READER_ERROR);
        process.sleepUpTo(Duration.ofMillis(500));
        if (!simulation.promises.madeLastCommit(process)) {
          throw ComblineException.outside("Another owner feeds this target now.", null);
        }
        applyBatch(state);
        TargetProgress after = progress;
        process.call(Hazard.READER_ERROR);
        return after;
      }

      @Override
      public void read(Table table, RowSink sink) {
        throw new UnsupportedOperationException("The simulation has an oracle of its own");
      }

      @Override
      public void cancel() {}
    };
  }

  private void applyBatch(SourceState state) {
    if (state.commit() < progress.commit()) {
      return;
    }
    Map<Long, Loaded> after = new HashMap<>();
    Map<Long, TargetProgress.TableProgress> rows = new HashMap<>();
    for (Table table : state.sourceTables()) {
      if (table.served() != null && table.requireServed().damage() == null) {
        Optional<Loaded> loaded = catchUp(table, state).or(() -> load(table, state));
        if (!state.views().published()) {
          // No view checks the base, which a target that is added now would load.
          load(table, state)
              .ifPresent(
                  found -> simulation.promises.requireRight("storage", state, table, found.rows()));
        }
        loaded.ifPresent(
            found -> simulation.promises.requireRight("the target", state, table, found.rows()));
        loaded.ifPresent(found -> after.put(table.id(), found));
        rows.put(
            table.id(),
            new TargetProgress.TableProgress(
                table.name().toString(),
                loaded.isPresent() ? table.state() : Table.State.STALE,
                table.reason(),
                loaded.map(Loaded::version).orElse(0),
                state.commit(),
                0,
                0,
                loaded.isPresent() ? TargetProgress.Wait.NOTHING : TargetProgress.Wait.NEW_COPY));
      }
    }
    tables = after;
    progress = new TargetProgress(state.commit(), state.seqno(), 0, rows, List.of());
  }

  private Optional<Loaded> load(Table table, SourceState state) {
    TableFileSet served = table.requireServed();
    return served.lacksRows()
        ? Optional.empty()
        : Optional.of(
            loaded(Rows.of(simulation.files, table.id(), served, state.seqno()), served, state));
  }

  private static Loaded loaded(Rows rows, TableFileSet served, SourceState state) {
    return new Loaded(rows, served.origin(), served.newest().number(), state.commit());
  }

  /** The result is empty if the table has to be loaded. */
  private Optional<Loaded> catchUp(Table table, SourceState state) {
    TableFileSet served = table.requireServed();
    Loaded old = tables.get(table.id());
    if (old == null || old.origin() != served.origin()) {
      return Optional.empty();
    }
    Rows rows = old.rows().as(served.schema());
    for (long commit = old.commit() + 1; commit <= state.commit(); commit++) {
      if (simulation.files.get("commits/" + commit + ".json") == null) {
        return missing("the manifest " + commit);
      }
      for (Folder segment : segmentsOf(commit, table)) {
        MemoryFiles.File file = simulation.files.get(segment.path() + "/block-" + commit + ".csv");
        if (!served.has(segment.version())) {
          return Optional.empty();
        }
        if (file == null) {
          return missing(segment.path());
        }
        rows.applyFile(file, served.version(segment.version()).schema(), state.seqno());
        simulation.count(Simulation.Scenario.TARGET_CHANGES);
      }
    }
    return Optional.of(loaded(rows, served, state));
  }

  private List<Folder> segmentsOf(long commit, Table table) {
    TableFileSet served = table.requireServed();
    return simulation.promises.commit(commit).segments().stream()
        .filter(
            one ->
                one.tableId() == table.id()
                    && one.version() >= served.origin()
                    && one.version() <= served.newest().number())
        .sorted(Comparator.comparingInt(Folder::version))
        .toList();
  }

  /** Clean-up knows what a target needs only once an owner has stored a mark of its progress. */
  private Optional<Loaded> missing(String what) {
    simulation.promises.require(
        simulation.wasEverUnsureOfTarget(),
        () -> "Clean-up deleted " + what + ", which the target needs");
    return Optional.empty();
  }
}
