package io.combline.benchmarks;

import io.combline.changes.StoredSource;
import io.combline.core.model.SourceState;
import io.combline.core.model.TargetSettings;
import io.combline.core.spi.Target;
import io.combline.hdfs.io.Storage;
import io.combline.script.RowFormat;
import io.combline.script.ScriptDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Hands a script a whole table as CSV, beside reading the same rows and discarding them. */
final class ApplyToScript {
  private ApplyToScript() {}

  static void run(Rig rig, Report report) throws Exception {
    StoredChanges changes = StoredChanges.capture(rig, true);
    BenchmarkProject project = changes.project();
    SourceState state = project.state(0);
    Path kept = rig.dir().resolve("inserts.csv");
    try (Storage storage = Storage.open(project.storage())) {
      StoredSource stored = new StoredSource(storage.source(project.source(0)));
      for (int run = 0; run < rig.effort().runs(); run++) {
        Target target = keeping(kept, "script" + run).open(project.source(0), stored);
        long began = System.nanoTime();
        target.deliver(state, 0, true);
        double ours = Rig.secondsSince(began);
        fingerprint(kept).require(changes.expected(), "The script");
        Files.delete(kept);

        began = System.nanoTime();
        stored.at(state).table(1, state.sourceTables().get(0).requireServed()).readRows(row -> {});
        report.time("A script's first batch", ours, "discarding the rows", Rig.secondsSince(began));
      }
    }
    project.delete();
  }

  /** Returns a target whose script only moves the batch's inserts to a file. */
  private static ScriptDefinition keeping(Path file, String name) {
    return new ScriptDefinition(
        new TargetSettings(name, Duration.ZERO, Duration.ZERO),
        List.of("sh", "-c", "mv \"$1\"/*-inserts.csv \"$0\"", file.toString()),
        Rig.ROOT,
        RowFormat.CSV,
        Duration.ofHours(1));
  }

  private static Fingerprint fingerprint(Path csv) throws IOException {
    try (Stream<String> lines = Files.lines(csv)) {
      return Fingerprint.of(
          lines.skip(1).map(line -> line.substring(0, line.lastIndexOf(',')).replace(',', '|')));
    }
  }
}
