package io.combline.benchmarks;

import io.combline.core.model.NameRule;
import io.combline.core.model.Part;
import java.sql.SQLException;
import java.util.List;

/** Merges 1% of changes, beside the classic merge that sorts the whole table. */
record Merge(Rig rig, Origin origin, String table, BenchmarkProject project, Report report) {

  static void run(Rig rig, Report report) throws Exception {
    long rows = rig.effort().scaled(FirstCopy.ROWS);
    Origin origin = rig.origin(SourceKind.MYSQL);
    String schema = origin.filled(TableShape.SYSBENCH, rows);
    BenchmarkProject project =
        new BenchmarkProject(rig, origin, List.of(schema), "merge: {rows: 1000000, grace: 0s}");
    project.run("sync");
    Merge merge = new Merge(rig, origin, schema + ".t", project, report);
    for (int run = 0; run < rig.effort().runs(); run++) {
      merge.change("id % 100 = " + run);

      merge.merge("Merge changes spread evenly");
      merge.change("id > " + (rows - rows / 100));
      merge.merge("Merge changes to recent keys");
    }
    project.delete();
  }

  private void change(String condition) throws Exception {
    origin.sql().execute("UPDATE " + table + " SET k = k + 1, c = reverse(c) WHERE " + condition);
    project.run("sync");
  }

  private String stored(String role) {
    return NameRule.internalDatabase(project.source(0)) + ".t1_v1_" + role;
  }

  /** With no grace period, the base and staging tables have only the files that the view reads. */
  private String classic() {
    return """
    (SELECT c1 AS id, c2 AS k, c3 AS c, c4 AS pad FROM (
      SELECT *, row_number() OVER (PARTITION BY c1 ORDER BY seqno DESC, row_id DESC) AS age FROM (
        SELECT 'I' AS op, -1L AS seqno, 0L AS row_id, c1, c2, c3, c4 FROM %s
        UNION ALL SELECT op, seqno, row_id, c1, c2, c3, c4 FROM %s) every) ranked
    WHERE age = 1 AND op = 'I') classic
    """
        .formatted(stored("base"), stored("staging"));
  }

  private void merge(String work) throws Exception {
    Fingerprint expected = Fingerprint.of(origin, table);
    double classic = rig.effort().withPeers() ? mergeClassically(expected) : Double.NaN;
    List<Part> before = project.fileSet().parts();
    double ours = project.run("merge", table);
    Fingerprint.of(rig.hive(), project.view()).require(expected, "Combline");
    report.time(work, ours, "the classic merge", classic);
    List<Part> after = project.fileSet().parts();
    report.fact(
        work + ": parts written",
        "%d of %d"
            .formatted(
                after.stream().filter(part -> !before.contains(part)).count(), after.size()));
  }

  private double mergeClassically(Fingerprint expected) throws SQLException {
    rig.hive()
        .execute(
            "CREATE EXTERNAL TABLE merged (id INT, k INT, c STRING, pad STRING) STORED AS PARQUET TBLPROPERTIES ('external.table.purge' = 'true')");
    long began = System.nanoTime();
    rig.hive()
        .execute(
            "SET parquet.compression=SNAPPY",
            "SET hive.stats.column.autogather=false",
            "INSERT OVERWRITE TABLE merged SELECT * FROM " + classic());
    double seconds = Rig.secondsSince(began);
    Fingerprint.of(rig.hive(), "merged").require(expected, "The classic merge");
    rig.hive().execute("DROP TABLE merged");
    return seconds;
  }
}
