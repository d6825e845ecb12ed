package io.combline.benchmarks;

import io.combline.benchmarks.peer.RowByRow;
import io.combline.changes.StoredSource;
import io.combline.core.model.SourceState;
import io.combline.core.model.TargetSettings;
import io.combline.core.model.TypedRow;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import io.combline.sandbox.Database;
import io.combline.warehouse.Warehouse;
import io.combline.warehouse.model.WarehouseSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Applies committed changes to a target in one batch, beside one statement for each. */
record Apply(Rig rig, SourceKind target, boolean spread) {

  void run(Report report) throws Exception {
    StoredChanges changes = StoredChanges.capture(rig, spread);
    BenchmarkProject project = changes.project();
    try (Storage storage = Storage.open(project.storage());
        Database server = rig.warehouse(target)) {
      race(new Origin(target, server), changes, storage.source(project.source(0)), report);
    }
    project.delete();
  }

  private void race(Origin mart, StoredChanges changes, SourceFolder folder, Report report)
      throws Exception {
    BenchmarkProject project = changes.project();
    SourceState before = changes.before();
    SourceState after = project.state(0);
    Warehouse warehouse =
        new Warehouse(
            new WarehouseSettings(
                new TargetSettings("mart", Duration.ZERO, Duration.ZERO),
                mart.url(),
                target.either("singlestore", "postgresql"),
                mart.server().user()),
            project.source(0),
            folder.location(),
            new StoredSource(folder));
    List<TypedRow> lines = changes.lines(folder);
    Map<String, Callable<?>> sides = new LinkedHashMap<>();
    sides.put("Combline", () -> warehouse.deliver(after, 0, true));
    if (rig.effort().withPeers()) {
      sides.put(
          "a statement and a commit each",
          () -> RowByRow.apply(mart.sql().connect(), project.view(), lines, true));
      sides.put(
          "a statement each, and a commit for ten",
          () -> RowByRow.apply(mart.sql().connect(), project.view(), lines, false));
    }
    String work =
        "Apply to %s, %s"
            .formatted(
                target.either("MariaDB", "PostgreSQL"),
                spread ? "updates of distinct rows" : "the drain's mix");
    for (int run = 0; run < rig.effort().runs(); run++) {
      List<Double> seconds = new ArrayList<>();
      for (Map.Entry<String, Callable<?>> side : sides.entrySet()) {
        mart.recreate(project.view().replace(".t", ""));
        warehouse.deliver(before, 0, true);
        mart.sql().execute(target.either("FLUSH TABLES", "CHECKPOINT"));
        long began = System.nanoTime();
        side.getValue().call();
        seconds.add(Rig.secondsSince(began));
        Fingerprint.of(mart, project.view()).require(changes.expected(), side.getKey());
        if (!rig.effort().withPeers()) {
          report.fact(work, "%.1f s".formatted(seconds.get(0)));
        } else if (seconds.size() > 1) {
          report.time(work, seconds.get(0), side.getKey(), seconds.get(seconds.size() - 1));
        }
      }
    }
  }
}
