package io.combline.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Takes a table, or a backlog of changes, from MySQL into Iceberg, beside Flink CDC. */
final class IcebergRace {
  private static final String PEER = "Flink CDC";

  private IcebergRace() {}

  static void copy(Rig rig, Report report) throws Exception {
    Origin origin = rig.origin(SourceKind.MYSQL);
    String schema = origin.filled(TableShape.SYSBENCH, rig.effort().scaled(FirstCopy.ROWS));
    for (int run = 0; run < rig.effort().runs(); run++) {
      race(rig, origin, schema, IcebergTable.fedFrom(rig, origin, schema, ""), List.of(), report);
    }
    IcebergTable.deleteAll(rig);
  }

  static void drain(Rig rig, Report report) throws Exception {
    long changes = rig.effort().scaled(5_000_000);
    Origin origin = rig.origin(SourceKind.MYSQL);
    origin.recreate("backlog");
    origin.sql().execute(TableShape.SYSBENCH.create(SourceKind.MYSQL, "backlog.t"));
    List<IcebergTable> tables = new ArrayList<>();
    for (int run = 0; run < rig.effort().runs(); run++) {
      tables.add(IcebergTable.fedFrom(rig, origin, "backlog", ""));
      tables.get(run).project().run("sync");
    }
    List<String> position = origin.sql().query("SHOW BINARY LOG STATUS").get(0);
    origin.logBacklog(TableShape.SYSBENCH, "backlog.t", changes);
    origin
        .sql()
        .execute(
            TableShape.SYSBENCH.insert(SourceKind.MYSQL, "backlog.t", Long.toString(changes), 1));
    List<String> log = List.of(position.get(0), position.get(1), Long.toString(changes + 1));
    for (IcebergTable table : tables) {
      race(rig, origin, "backlog", table, log, report);
    }
    IcebergTable.deleteAll(rig);
  }

  /**
   * @param log FlinkCdc's arguments for reading the log; empty for a copy
   */
  private static void race(
      Rig rig, Origin origin, String schema, IcebergTable table, List<String> log, Report report)
      throws Exception {
    String work = log.isEmpty() ? "Copy into Iceberg" : "Drain into Iceberg";
    Fingerprint expected = Fingerprint.of(origin, schema + ".t");
    double ours = table.project().run("sync");
    IcebergTable.fingerprint(table.location()).require(expected, "Combline");
    report.fact(work, "%.1f s, with a heap of %d MiB".formatted(ours, table.project().heap()));
    table.project().delete();
    if (rig.effort().withPeers()) {
      String warehouse = IcebergTable.warehouse(rig) + "/flink-" + table.project().source(0);
      Stream<String> args = Stream.of(Integer.toString(origin.server().port()), schema, warehouse);
      double theirs = flink(rig, Stream.concat(args, log.stream()));
      IcebergTable.fingerprint(warehouse + "/db/t").require(expected, PEER);
      report.time(work, ours, PEER, theirs);
    }
  }

  private static double flink(Rig rig, Stream<String> args)
      throws IOException, InterruptedException {
    Path log = rig.dir().resolve("peer.log");
    Stream<String> script = Stream.of(Rig.ROOT.resolve("benchmarks/flink/run").toString());
    Rig.time(Stream.concat(script, args).toList(), Map.of(), log);
    return Files.readAllLines(log).stream()
        .filter(line -> line.matches("\\d+\\.\\d+"))
        .mapToDouble(Double::parseDouble)
        .findFirst()
        .orElseThrow();
  }
}
