package io.combline.benchmarks;

import io.combline.core.model.NameRule;
import io.combline.core.model.SourceState;
import io.combline.core.model.TableFileSet;
import io.combline.hdfs.io.Storage;
import io.combline.hdfs.manifest.ManifestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.FileStatus;

/** One config with fresh storage, and the commands that a user would type for it. */
final class BenchmarkProject {
  private static final AtomicLong COUNT = new AtomicLong();
  private static final Pattern HEAP_AFTER_COLLECTION = Pattern.compile("->(\\d+)M");
  private static final Pattern MINUTES_AND_SECONDS = Pattern.compile("(\\d+)m([\\d.]+)s");

  private final Rig rig;
  private final String name = "d" + COUNT.incrementAndGet();
  private final Path folder;
  private final List<String> schemas;

  BenchmarkProject(Rig rig, Origin origin, List<String> schemas, String settings)
      throws IOException {
    this(rig, origin, schemas, "", settings);
  }

  /**
   * Has a source for each schema.
   *
   * @param sourceKeys further keys of each source, on one line
   * @param settings further lines of the config
   */
  BenchmarkProject(Rig rig, Origin origin, List<String> schemas, String sourceKeys, String settings)
      throws IOException {
    this.rig = rig;
    this.schemas = schemas;
    this.folder = Files.createDirectories(rig.dir().resolve("projects").resolve(name));
    StringBuilder config = new StringBuilder("sources:\n");
    for (int i = 0; i < schemas.size(); i++) {
      config.append(
          "  %s: {url: '%s', user: %s, tables: ['%s.*'], %s}\n"
              .formatted(
                  source(i),
                  origin.plainUrl(),
                  origin.server().user(),
                  schemas.get(i),
                  sourceKeys));
    }
    if (!settings.contains("hive: none")) {
      config.append("hive: {url: '%s'}\n".formatted(rig.hive().url()));
    }
    config.append("storage: %s\nmonitor: {enabled: false}\n%s\n".formatted(storage(), settings));
    Files.writeString(folder.resolve("combline.yaml"), config);
  }

  /** Has one source, whose syncs merge nothing, so that their times are those of capture alone. */
  BenchmarkProject(Rig rig, Origin origin, String schema) throws IOException {
    this(rig, origin, List.of(schema), "merge: {rows: 1000000}");
  }

  /** Replaces some text in the config. */
  BenchmarkProject edit(String old, String replacement) throws IOException {
    Path file = folder.resolve("combline.yaml");
    Files.writeString(file, Files.readString(file).replace(old, replacement));
    return this;
  }

  String source(int index) {
    return name + "s" + index;
  }

  /** Returns the view of the first source's table {@code t}. */
  String view() {
    return source(0) + "_" + schemas.get(0) + ".t";
  }

  String storage() throws IOException {
    return rig.hdfs().getUri() + "/benchmarks/" + name;
  }

  /** Gives the seconds from start to end. */
  double run(String... args) throws IOException, InterruptedException {
    // If the class-data archive is due, the launcher builds it now, and not in the timed command.
    Rig.time(command("sync", "--help"), environment(), log());
    List<String> counted =
        new ArrayList<>(List.of("sh", "-c", "\"$@\" && times >\"$0\"", cpuTimes().toString()));
    counted.addAll(command(args));
    return Rig.time(counted, environment(), log());
  }

  /** Syncs, and gives the seconds from the commit that takes over to that of the last block. */
  double drain() throws IOException, InterruptedException {
    long first = state(0).commit() + 1;
    run("sync");
    List<FileStatus> blocks = stagingFiles();
    String last = blocks.get(blocks.size() - 1).getPath().getName().replaceAll("\\D", "");
    return (committedAt(Long.parseLong(last)) - committedAt(first)) / 1e3;
  }

  private long committedAt(long commit) throws IOException {
    return files("commits/" + commit + ".json").get(0).getModificationTime();
  }

  /** Starts {@code run} with these options. */
  Daemon start(String... options) throws IOException {
    List<String> command = new ArrayList<>(command("run"));
    command.addAll(List.of(options));
    return new Daemon(Rig.start(command, environment(), log()), log());
  }

  private List<String> command(String... args) {
    return Stream.of(
            List.of(Rig.LAUNCHER),
            List.of(args),
            List.of("-c", folder.resolve("combline.yaml").toString()))
        .flatMap(List::stream)
        .toList();
  }

  private Map<String, String> environment() {
    return Map.of(
        "COMBLINE_OPTS",
        "-Xmx512m -Xlog:gc:file=%s::filecount=0 %s"
            .formatted(
                folder.resolve("gc.log"), System.getenv().getOrDefault("COMBLINE_OPTS", "")));
  }

  private Path cpuTimes() {
    return folder.resolve("times.txt");
  }

  /** The seconds for which the last command ran on a CPU, in all its threads and in the kernel. */
  double cpuSeconds() throws IOException {
    return MINUTES_AND_SECONDS
        .matcher(Files.readString(cpuTimes()))
        .results()
        .mapToDouble(
            time -> 60 * Double.parseDouble(time.group(1)) + Double.parseDouble(time.group(2)))
        .sum();
  }

  /** The output of the last command. */
  Path log() {
    return folder.resolve("combline.log");
  }

  /** The most that the last command's heap held after a collection, in MiB. */
  long heap() throws IOException {
    return HEAP_AFTER_COLLECTION
        .matcher(Files.readString(folder.resolve("gc.log")))
        .results()
        .mapToLong(found -> Long.parseLong(found.group(1)))
        .max()
        .orElse(0);
  }

  SourceState state(int source) throws IOException {
    try (Storage opened = Storage.open(storage())) {
      return new ManifestLog(opened.source(source(source))).latest().orElseThrow();
    }
  }

  /** Returns the files of the first source's first table. */
  TableFileSet fileSet() throws IOException {
    return Objects.requireNonNull(state(0).sourceTables().get(0).served());
  }

  /** Returns the staging files of the first source's first table, oldest first. */
  List<FileStatus> stagingFiles() throws IOException {
    return files("tables/1/*/staging/*/*");
  }

  /** Counts the first source's tables whose files come from a second copy. */
  long tablesCopiedAgain() throws IOException {
    return state(0).sourceTables().stream()
        .filter(table -> table.fileSets().stream().anyMatch(files -> files.origin() > 1))
        .count();
  }

  /** Those that match a pattern in the first source's folder, oldest first. */
  List<FileStatus> files(String pattern) throws IOException {
    FileStatus[] found =
        rig.hdfs()
            .globStatus(new org.apache.hadoop.fs.Path(storage() + "/" + source(0) + "/" + pattern));
    return Stream.ofNullable(found)
        .flatMap(Stream::of)
        .sorted(Comparator.comparingLong(FileStatus::getModificationTime))
        .toList();
  }

  ContentSummary usage() throws IOException {
    return rig.hdfs().getContentSummary(new org.apache.hadoop.fs.Path(storage()));
  }

  /** How many partitions the metastore has for all sources. */
  long partitions() throws SQLException {
    long count = 0;
    try (Connection hive = rig.hive().connect()) {
      for (int i = 0; i < schemas.size(); i++) {
        String database = NameRule.internalDatabase(source(i));
        for (List<String> table :
            Sql.query(hive, "SHOW TABLES IN " + database + " LIKE '%\\\\_v%'")) {
          count += Sql.query(hive, "SHOW PARTITIONS " + database + "." + table.get(0)).size();
        }
      }
    }
    return count;
  }

  /** Frees the disk. */
  void delete() throws IOException {
    rig.hdfs().delete(new org.apache.hadoop.fs.Path(storage()), true);
  }
}
