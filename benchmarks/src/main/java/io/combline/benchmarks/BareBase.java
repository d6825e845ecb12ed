package io.combline.benchmarks;

import static java.util.stream.Collectors.joining;

import io.combline.core.model.NameRule;
import io.combline.core.model.TableFileSet;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The peer of a query on a live view: a sum of the column k over the table's parts alone. */
record BareBase(Rig rig, Origin origin, BenchmarkProject project, Report report) {
  /** The sizes at which views are timed. */
  static final List<Long> ROWS = List.of(4_000_000L, 40_000_000L);

  /**
   * Times a query and the bare sum in turn, and checks the query's result against the source's.
   *
   * @param query has {@code %s} for the view
   * @param inSource the same query for the source
   * @return the median of the query's time as a multiple of the sum's
   */
  double race(String work, String query, String inSource) throws IOException, SQLException {
    String live = query.formatted(project.view());
    String bare = sum(project.fileSet());
    List<List<String>> expected = origin.sql().query(inSource);
    List<Double> multiples = new ArrayList<>();
    try (Connection hive = rig.hive().connect()) {
      // A server in use has compiled its code, so the first round does not count.
      for (int run = -1; run < rig.effort().runs(); run++) {
        long began = System.nanoTime();
        List<List<String>> result = Sql.query(hive, live);
        double ours = Rig.secondsSince(began);
        if (!result.equals(expected)) {
          throw new IllegalStateException(
              "%s gave %s, but the source has %s".formatted(live, result, expected));
        }
        began = System.nanoTime();
        Sql.query(hive, bare);
        double theirs = Rig.secondsSince(began);
        if (run >= 0) {
          report.time(work, ours, "the bare base", theirs);
          multiples.add(ours / theirs);
        }
      }
    }
    return Race.median(multiples);
  }

  /** The base table also has the parts that are in their grace period. */
  private String sum(TableFileSet files) {
    return "SELECT sum(c2) FROM %s.t1_v%d_base WHERE part IN (%s)"
        .formatted(
            NameRule.internalDatabase(project.source(0)),
            files.parts().get(0).version(),
            files.parts().stream().map(part -> Long.toString(part.id())).collect(joining(", ")));
  }
}
