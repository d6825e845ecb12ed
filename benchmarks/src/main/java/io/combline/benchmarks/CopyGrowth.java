package io.combline.benchmarks;

import java.util.List;

/** Times first copies with a hashed column, through TLS and by a query, beside a plain one. */
record CopyGrowth(Rig rig, Origin origin, String schema, TwoSizes.Times times) {
  private static final String HASH_KEY = "sixteen-letters-";

  static void run(Rig rig, Report report) throws Exception {
    Origin origin = rig.origin(SourceKind.MYSQL);
    TwoSizes.compare(
        rig,
        report,
        1_000_000,
        "rows",
        (rows, times) ->
            new CopyGrowth(rig, origin, origin.filled(TableShape.SERIAL, rows), times).copies());
  }

  private void copies() throws Exception {
    String table = schema + ".t";
    Fingerprint expected = Fingerprint.of(origin, table);
    for (int run = 0; run < rig.effort().runs(); run++) {
      copy("Plain copy", project("", ""), schema, expected);
      copy(
          "Copy with a hashed column",
          project("columns: {%s: {hash: [pad]}}, hash_key: %s".formatted(table, HASH_KEY), ""),
          schema,
          expected);
      copy(
          "Copy through TLS",
          project("", "").edit("sslMode=DISABLED", "sslMode=REQUIRED"),
          schema,
          expected);
      BenchmarkProject query =
          project(
              "", "snapshots: {t: {source: SOURCE, query: 'SELECT * FROM %s'}}".formatted(table));
      query.edit("SOURCE", query.source(0)).edit("['" + schema + ".*']", "[]");
      copy("Query snapshot", query, "snapshots", expected);
    }
  }

  private BenchmarkProject project(String sourceKeys, String settings) throws Exception {
    return new BenchmarkProject(rig, origin, List.of(schema), sourceKeys, settings);
  }

  private void copy(String work, BenchmarkProject project, String database, Fingerprint expected)
      throws Exception {
    times.add(work, project.run("sync"));
    Fingerprint.of(rig.hive(), project.source(0) + "_" + database + ".t").require(expected, work);
    project.delete();
  }
}
