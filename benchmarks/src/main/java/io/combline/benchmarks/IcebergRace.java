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
    Fingerprint expected = Fingerprint.of(origin, schema + ".t");
    for (int run = 0; run < rig.effort().runs(); run++) {
      race(
          rig,
          origin,
          schema,
          IcebergTable.fedFrom(rig, origin, schema),
          List.of(),
          expected,
          report);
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
      tables.add(IcebergTable.fedFrom(rig, origin, "backlog"));
      tables.get(run).project().run("sync");
    }
    List<String> position = origin.sql().query("SHOW BINARY LOG STATUS").get(0);
    origin.logBacklog(TableShape.SYSBENCH, "backlog.t", changes);
    origin
        .sql()
        .execute(
            TableShape.SYSBENCH.insert(SourceKind.MYSQL, "backlog.t", Long.toString(changes), 1));
    List<String> log = List.of(position.get(0), position.get(1), Long.toString(changes + 1));
    Fingerprint expected = Fingerprint.of(origin, "backlog.t");
    for (IcebergTable table : tables) {
      race(rig, origin, "backlog", table, log, expected, report);
    }
    IcebergTable.deleteAll(rig);
  }

  /**
   * @param log FlinkCdc's arguments for reading the log; empty for a copy
   */
  private static void race(
      Rig rig,
      Origin origin,
      String schema,
      IcebergTable table,
      List<String> log,
      Fingerprint expected,
      Report report)
      throws Exception {
    String work = log.isEmpty() ? "Copy into Iceberg" : "Drain into Iceberg";

    double command = table.project().run("sync");
    Rig.Times ours = table.timesSince(System.currentTimeMillis() - Math.round(command * 1000));
    report.fact(
        work,
        "%.1f s, and %.1f s until `sync` ends, with a heap of %d MiB"
            .formatted(ours.whole(), command, table.project().heap()));
    IcebergTable.fingerprint(table.location()).require(expected, "Combline");

    table.project().delete();
    if (rig.effort().withPeers()) {
      String warehouse = IcebergTable.warehouse(rig) + "/flink-" + table.project().source(0);
      Stream<String> args = Stream.of(Integer.toString(origin.server().port()), schema, warehouse);
      Rig.Times theirs = flink(rig, Stream.concat(args, log.stream()));
      IcebergTable.fingerprint(warehouse + "/db/t").require(expected, PEER);
      report.time(work + ", with start-up", ours.whole(), PEER, theirs.whole());
      report.time(work + ", without start-up", ours.reading(), PEER, theirs.reading());
    }
  }

  private static Rig.Times flink(Rig rig, Stream<String> args)
      throws IOException, InterruptedException {
    Path log = rig.dir().resolve("peer.log");
    Stream<String> script = Stream.of(Rig.ROOT.resolve("benchmarks/flink/run").toString());
    Rig.time(Stream.concat(script, args).toList(), Map.of(), log);
    return Files.readAllLines(log).stream()
        .filter(line -> line.matches("\\d+\\.\\d+ \\d+\\.\\d+"))
        .map(line -> line.split(" ", 2))
        .map(times -> new Rig.Times(Double.parseDouble(times[0]), Double.parseDouble(times[1])))
        .findFirst()
        .orElseThrow();
  }
}
