package io.combline.benchmarks;

import io.combline.core.model.TableFileSet;
import io.combline.hive.views.ViewCost;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/**
 * Times a sum over the live view, beside one over the bare base, at the slowest points of the merge
 * cycle. The settings for merges are the defaults.
 */
final class MergeCycle {
  private static final String SCHEMA = "cycle";
  private static final String TABLE = SCHEMA + ".t";
  private static final int BLOCKS = 360;
  private static final int ALTERS = 40;

  /** A table at this share of its limit is not yet due. */
  private static final double NEARLY_DUE = 0.99;

  private final Rig rig;
  private final Origin origin;
  private final Report report;
  private final long rows;
  private final BenchmarkProject project;

  /** The next update is of the rows from this id down. */
  private long nextId;

  private int alters;

  private MergeCycle(Rig rig, Report report, long rows) throws SQLException, IOException {
    this.rig = rig;
    this.origin = rig.origin(SourceKind.MYSQL);
    this.report = report;
    this.rows = rows;
    this.nextId = rows;
    // The short interval gives an hour's blocks in about two minutes.
    this.project = new BenchmarkProject(rig, origin, List.of(SCHEMA), "block: {interval: 100ms}");
  }

  static void run(Rig rig, Report report) throws Exception {
    for (long rows : BareBase.ROWS) {
      new MergeCycle(rig, report, rig.effort().scaled(rows)).run();
    }
  }

  private void run() throws Exception {
    load();
    stageBlocks();
    measure(BLOCKS + " small blocks");
    stageUntilNearlyDue();
    measure(BLOCKS + " blocks, nearly due");
    project.run("merge");
    stageUntilNearlyDue();
    measure("large blocks, nearly due");
    project.run("merge");
    alterUntilNearlyDue();
    measure("ALTERs, nearly due");
    for (int i = 0; i < ALTERS; i++) {
      alter();
    }
    report.fact(
        "%,d rows: sync after %d ALTERs".formatted(rows, ALTERS),
        "%.1f s".formatted(project.run("sync")));
    measure("after " + ALTERS + " ALTERs");
    project.delete();
    origin.recreate(SCHEMA);
  }

  private void load() throws Exception {
    origin.recreate(SCHEMA);
    origin
        .sql()
        .execute(
            "CREATE TABLE %s (id bigint PRIMARY KEY, k int NOT NULL, c varchar(40), created datetime)"
                .formatted(TABLE));
    origin.fill(
        TABLE,
        "n, n * 7919 % 1000003, concat('order ', n), TIMESTAMP '2024-01-01 00:00:00' + INTERVAL n SECOND",
        rows);
    project.run("sync");
  }

  /** Updates the newest rows that no update has changed yet, and then starts over. */
  private void update(long count) throws SQLException {
    for (long left = count; left > 0; ) {
      long batch = Math.min(left, nextId);
      origin
          .sql()
          .execute(
              "UPDATE %s SET k = k + 1 WHERE id > %d AND id <= %d"
                  .formatted(TABLE, nextId - batch, nextId));
      nextId = batch == nextId ? rows : nextId - batch;
      left -= batch;
    }
  }

  private void stageBlocks() throws Exception {
    try (Daemon run = project.start()) {
      for (int blocks = 0; blocks < BLOCKS; blocks++) {
        update(10);
        while (project.stagingFiles().size() <= blocks) {
          run.watch(50);
        }
      }
    }
    project.run("sync");
  }

  /** Each round learns what an update costs, and so how many more the next may make. */
  private void stageUntilNearlyDue() throws Exception {
    long mergedSegment = project.fileSet().mergedSegment();
    double cost = ViewCost.of(project.fileSet());
    for (long count = 5_000; cost < NEARLY_DUE - 0.02; ) {
      update(count);
      project.run("sync");
      requireUnmerged(mergedSegment);
      double before = cost;
      cost = ViewCost.of(project.fileSet());
      count = (long) (count * (NEARLY_DUE - cost) / (cost - before));
    }
  }

  private void alterUntilNearlyDue() throws Exception {
    long mergedSegment = project.fileSet().mergedSegment();
    double cost = 0;
    for (double step = 0; cost + step < NEARLY_DUE; ) {
      alter();
      project.run("sync");
      requireUnmerged(mergedSegment);
      step = ViewCost.of(project.fileSet()) - cost;
      cost += step;
    }
    stageUntilNearlyDue();
  }

  private void alter() throws SQLException {
    update(10);
    origin.sql().execute("ALTER TABLE %s ADD COLUMN added%d int".formatted(TABLE, ++alters));
  }

  private void requireUnmerged(long mergedSegment) throws IOException {
    if (project.fileSet().mergedSegment() != mergedSegment) {
      throw new IllegalStateException(TABLE + " was merged before it was due");
    }
  }

  private void measure(String point) throws Exception {
    TableFileSet files = project.fileSet();
    String work = "Sum of %,d rows, %s".formatted(rows, point);
    double multiple =
        new BareBase(rig, origin, project, report)
            .race(work, "SELECT sum(k) FROM %s", "SELECT sum(k) FROM " + TABLE);
    report.fact(
        work,
        "%.2f times the bare base, with %,d lines in %d files and %d versions"
            .formatted(
                multiple,
                files.unmergedLines(),
                files.segments().stream().mapToInt(segment -> segment.files().size()).sum(),
                files.versions().size()));
  }
}
