package io.combline.benchmarks;

import io.combline.changes.StoredSource;
import io.combline.core.model.SourceState;
import io.combline.core.model.TypedRow;
import io.combline.hdfs.io.SourceFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Changes to a sysbench-like table that are in storage, and ready for a target.
 *
 * @param before the state that lacks them
 * @param expected the table with them
 */
record StoredChanges(BenchmarkProject project, SourceState before, Fingerprint expected) {
  static final String SCHEMA = "apply";
  static final String TABLE = SCHEMA + ".t";

  /**
   * @param spread whether they are updates of distinct rows, and not the drain's mix
   */
  static StoredChanges capture(Rig rig, boolean spread) throws Exception {
    long changes = rig.effort().scaled(200_000);
    Origin origin = rig.origin(SourceKind.MYSQL);
    origin.recreate(SCHEMA);
    origin.sql().execute(TableShape.SYSBENCH.create(SourceKind.MYSQL, TABLE));
    if (spread) {
      origin.fill(TableShape.SYSBENCH, TABLE, 5 * changes);
    }
    BenchmarkProject project = new BenchmarkProject(rig, origin, SCHEMA);
    project.run("sync");
    SourceState before = project.state(0);
    if (spread) {
      origin.logSpreadUpdates(TABLE, changes, 5 * changes);
    } else {
      origin.logBacklog(TableShape.SYSBENCH, TABLE, changes);
    }
    project.run("sync");
    return new StoredChanges(project, before, Fingerprint.of(origin, TABLE));
  }

  List<TypedRow> lines(SourceFolder folder) throws IOException {
    List<TypedRow> lines = new ArrayList<>();
    new StoredSource(folder)
        .at(project.state(0))
        .table(1, project.fileSet())
        .readStagedAfter(before.commit(), lines::add);
    return lines;
  }
}
