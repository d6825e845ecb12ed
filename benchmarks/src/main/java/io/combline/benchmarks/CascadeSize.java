package io.combline.benchmarks;

import java.io.IOException;
import java.sql.SQLException;

/** Follows cascades into 20 million child rows, where a parent's children lie far apart. */
record CascadeSize(Rig rig, ParentAndChild tables, BenchmarkProject project) {
  private static final int CHILDREN_PER_PARENT = 5;

  static void run(Rig rig, Report report) throws Exception {
    long children = rig.effort().scaled(20_000_000);
    ParentAndChild tables =
        new ParentAndChild(
            rig.origin(SourceKind.MYSQL), "scattered", children / CHILDREN_PER_PARENT, 16);
    tables.create(children, true);
    BenchmarkProject project = new BenchmarkProject(rig, tables.origin(), tables.schema());
    new CascadeSize(rig, tables, project).measure("%,d child rows".formatted(children), report);
    tables.requireFollowed(rig, project);
    project.delete();
  }

  private void measure(String size, Report report) throws Exception {
    report.fact("First sync of " + size, sync());
    deleteParents(0, 1);
    report.fact("Sync with the first cascade into them", sync());
    int runs = rig.effort().runs();
    for (int run = 1; run <= runs; run++) {
      double idle = project.run("sync");
      deleteParents(run, 1);
      report.time(
          "Sync with a later cascade into " + size,
          project.run("sync"),
          "a sync with nothing to do",
          idle);
    }
    long many = Math.min(10_000, tables.parents() / 2);
    deleteParents(runs + 1, many);
    report.fact("Sync with %,d cascades into them".formatted(many), sync());
  }

  /** Deletes parents all over the table, each in a transaction of its own. */
  private void deleteParents(long first, long count) throws SQLException {
    tables
        .origin()
        .repeat(
            count,
            "DELETE FROM %s WHERE id = %s; COMMIT;"
                .formatted(tables.parent(), tables.parentNumber("(r + " + first + ") * 7919")));
  }

  private String sync() throws IOException, InterruptedException {
    double seconds = project.run("sync");
    return "%.1f s; heap %d MiB".formatted(seconds, project.heap());
  }
}
