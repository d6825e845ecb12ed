package io.combline.engine;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.model.Request;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TimeEncoding;
import io.combline.core.spi.Compactions;
import io.combline.core.spi.Maintenance;
import io.combline.core.spi.QueryEngine;
import io.combline.core.spi.SourceStorage;
import io.combline.core.spi.Views;
import io.combline.core.util.Job;
import java.io.Reader;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * One process's connection to a simulated Hive, whose views the {@link Promises} keep and query.
 */
final class FakeHive implements QueryEngine, Views {
  private final SimulatedProcess process;
  private final Simulation simulation;
  private final SourceStorage storage;

  FakeHive(SimulatedProcess process, Simulation simulation, SourceStorage storage) {
    this.process = process;
    this.simulation = simulation;
    this.storage = storage;
  }

  @Override
  public Views openViews() {
    return this;
  }

  @Override
  public void publish(SourceState state) {
    process.call(Hazard.READER_ERROR);
    simulation.promises.publish(state);
    process.call(Hazard.READER_ERROR);
  }

  @Override
  public void reconcile(SourceState state) {
    publish(state);
  }

  @Override
  public boolean looksIntact() {
    return true;
  }

  @Override
  public boolean cutLooksIntact() {
    return true;
  }

  @Override
  public void announce(SourceState published, long completeThroughMillis) {
    process.call(Hazard.READER_ERROR);
    simulation.promises.announced(published, completeThroughMillis);
  }

  @Override
  public List<Folder> drop(List<Folder> folders) {
    process.call(Hazard.READER_ERROR);
    return folders;
  }

  @Override
  public void close() {}

  @Override
  public TimeEncoding timeEncoding() {
    return TimeEncoding.MICROS;
  }

  @Override
  public Reader openReader() {
    throw new UnsupportedOperationException("The simulation has an oracle of its own");
  }

  @Override
  public Maintenance openMaintenance(Compactions compactions) {
    return new Maintenance() {
      @Override
      public Map<String, Job> timers() {
        return Map.of(
            "merge-timer",
            () ->
                mergeAll(
                    compactions,
                    table ->
                        Simulation.MERGES.isDue(
                            table.requireServed(), simulation.threads.millis())));
      }

      @Override
      public void afterSync(boolean timersRun) {}

      @Override
      public List<String> merge(Request request) throws InterruptedException {
        mergeAll(compactions, table -> request.covers(table.id()));
        compactions.awaitPublished();
        return List.of();
      }

      @Override
      public List<String> purge(Request request) throws InterruptedException {
        return merge(request);
      }
    };
  }

  private void mergeAll(Compactions compactions, Predicate<Table> chosen)
      throws InterruptedException {
    for (MergePlan plan : compactions.planMerges(chosen, Integer.MAX_VALUE)) {
      try {
        merge(compactions, plan);
      } catch (ComblineException e) {
        compactions.discard(plan.outputs());
        throw e;
      }
    }
  }

  /** Its result is not checked. */
  private void merge(Compactions compactions, MergePlan plan) throws InterruptedException {
    FakeMerger merger = new FakeMerger(process, simulation, storage);
    Part written = merger.write(plan, merger.read(plan), plan.outputs().get(0), () -> {});
    compactions
        .commitMerge(plan, List.of(written))
        .ifPresent(table -> simulation.count(Simulation.Scenario.MERGE));
  }
}
