package io.combline.benchmarks;

import java.nio.file.Files;
import java.util.stream.LongStream;

/** Times the commands that read the definition of every table. */
final class CatalogGrowth {
  private static final String SCHEMA = "catalog";

  private CatalogGrowth() {}

  static void run(Rig rig, Report report) throws Exception {
    TwoSizes.compare(rig, report, 500, "tables", (tables, times) -> round(rig, tables, times));
  }

  private static void round(Rig rig, long tables, TwoSizes.Times times) throws Exception {
    Origin origin = rig.origin(SourceKind.MYSQL);
    origin.recreate(SCHEMA);
    origin
        .sql()
        .execute(
            LongStream.range(0, tables)
                .mapToObj(
                    i ->
                        TableShape.MIXED.create(SourceKind.MYSQL, SCHEMA + ".t" + i)
                            + " TABLESPACE innodb_system")
                .toArray(String[]::new));
    BenchmarkProject project = new BenchmarkProject(rig, origin, SCHEMA);
    for (int run = 0; run < rig.effort().runs(); run++) {
      times.add(
          "`ddlscan`",
          project.run("ddlscan", "-db", SCHEMA, "-template", "ddl-mysql-hive-0.10.vm"));
      String script = Files.readString(project.log());
      require(
          script.lines().filter(line -> line.matches("CREATE.* TABLE .*")).count() == tables,
          script);
      times.add("`check`", project.run("check"));
      String findings = Files.readString(project.log());
      require(findings.contains("A first copy reads %,d table".formatted(tables)), findings);
    }
    origin.recreate(SCHEMA);
  }

  private static void require(boolean hasAllTables, String output) {
    if (!hasAllTables) {
      throw new IllegalStateException("Some tables are missing from:\n" + output);
    }
  }
}
