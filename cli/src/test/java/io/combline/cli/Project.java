package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.cli.config.ConfigTemplate;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.hdfs.io.Storage;
import io.combline.hdfs.manifest.ManifestLog;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A user's folder with a config, on the shared cluster, and the commands that the user types. */
final class Project {
  private final Path folder;
  private final String fileSystem;
  private final String storageFolder;
  private final Map<String, Map<String, String>> sources = new LinkedHashMap<>();
  private final Map<String, List<Schema>> schemas = new LinkedHashMap<>();
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final Map<String, Map<String, String>> partitions = new HashMap<>();
  private final Map<String, String> targets = new LinkedHashMap<>();
  final Map<String, String> environment = new HashMap<>();

  private final String hiveUrl;
  private boolean mergesLocally = Boolean.getBoolean("combline.local.merges");

  Project(Path folder) {
    this(folder, TestServers.cluster().hiveUrl());
  }

  Project(Path folder, String hiveUrl) {
    this(
        folder,
        hiveUrl,
        TestServers.cluster().hdfsUri().toString(),
        "/tests/" + uniqueName("storage"));
  }

  Project(Path folder, String hiveUrl, String fileSystem, String storageFolder) {
    this.fileSystem = fileSystem;
    this.storageFolder = storageFolder;
    this.folder = folder;
    this.hiveUrl = hiveUrl;
    set("storage", storage());
    set("hive", "{url: \"" + hiveUrl + "\"}");
  }

  /** With its storage on the local disk, so that it needs no cluster. */
  static Project withoutHive(Path folder) {
    return new Project(folder, "", "file:", folder.resolve("storage").toString())
        .set("hive", "none");
  }

  static String uniqueName(String prefix) {
    return prefix + UUID.randomUUID().toString().substring(0, 6);
  }

  String storage() {
    return fileSystem + storageFolder;
  }

  /** The storage's path, without its file system. */
  String storageFolder() {
    return storageFolder;
  }

  /** Adds a source of these schemas, all on one server, and gives its name. */
  String source(Schema... selected) {
    String name = uniqueName("s");
    Schema first = selected[0];
    schemas.put(name, List.of(selected));
    sources.put(name, new LinkedHashMap<>());
    set(name, "url", ConfigTemplate.quoted(first.serverUrl()));
    set(name, "user", first.server().user());
    set(
        name,
        "tables",
        Stream.of(selected)
            .map(schema -> ConfigTemplate.quoted(schema.name() + ".*"))
            .collect(Collectors.joining(", ", "[", "]")));
    return name;
  }

  /** Adds or changes a target, with further keys such as {@code interval: 1s}. */
  Project target(TestTarget target, String... keys) {
    targets.put(
        target.name(),
        target.name()
            + ": {"
            + target.keys()
            + (keys.length == 0 ? "" : ", " + String.join(", ", keys))
            + "}");
    return set("targets", "{" + String.join(", ", targets.values()) + "}");
  }

  /** Every table of the sources is in the target with just its rows, and there is no other. */
  void assertEqualsSources(TestTarget target) {
    List<Copies.Pair> pairs = pairs(target);
    target.assertEqual(pairs);
    assertThat(schemas.keySet().stream().flatMap(source -> target.tables(source).stream()))
        .containsExactlyInAnyOrderElementsOf(pairs.stream().map(Copies.Pair::view).toList());
  }

  /** Every table of the sources with its copy in a target, which is current. */
  List<Copies.Pair> pairs(TestTarget target) {
    return pairs(
        target.status(this).stream()
            .flatMap(
                source ->
                    source
                        .get("tables")
                        .valueStream()
                        .map(
                            row ->
                                ((ObjectNode) row).<JsonNode>set("source", source.get("source"))))
            .toList(),
        "target_table");
  }

  /**
   * Keeps the default {@code merge.local_size}. Without this, Hive merges even the smallest table.
   */
  Project mergingLocally() {
    mergesLocally = true;
    return this;
  }

  /** Sets a top-level key to some YAML, or removes it for null. */
  Project set(String key, String yaml) {
    settings.compute(key, (unused, old) -> yaml);
    return this;
  }

  /** Sets a key of a source to some YAML, or removes it for null. */
  Project set(String source, String key, String yaml) {
    sources.get(source).compute(key, (unused, old) -> yaml);
    return this;
  }

  /**
   * Partitions each table by its first time, if it has one. A table keeps its first rule, whatever
   * becomes of the column.
   */
  Project partitionEveryTable() {
    schemas.forEach(
        (source, selected) -> {
          Map<String, String> rules = partitions.computeIfAbsent(source, unused -> new TreeMap<>());
          for (Schema schema : selected) {
            for (String table : schema.tables()) {
              rules.computeIfAbsent(
                  ConfigTemplate.quoted(schema.name() + "." + table),
                  unused -> partitionRule(schema, table));
            }
          }
          set(
              source,
              "partition",
              rules.entrySet().stream()
                  .map(rule -> rule.getKey() + ": " + rule.getValue())
                  .collect(Collectors.joining(", ", "{", "}")));
        });
    return this;
  }

  /** Hive takes minutes for thousands of periods, so a large table goes by year. */
  private static String unitOf(Schema schema, String table, List<String> column) {
    return schema.rows(table).size() > 1000
        ? "year"
        : List.of("day", "month", "year").get(Math.floorMod((table + column).hashCode(), 3));
  }

  private static String partitionRule(Schema schema, String table) {
    return schema.columns(table).stream()
        .filter(column -> column.get(1).matches("(date|datetime|timestamp(tz)?)\\b[^\\[]*"))
        .findFirst()
        .map(
            column ->
                "{column: %s, by: %s}"
                    .formatted(ConfigTemplate.quoted(column.get(0)), unitOf(schema, table, column)))
        .orElse(null);
  }

  void removeSource(String source) {
    sources.remove(source);
    schemas.remove(source);
  }

  /** Writes the config as it is now. */
  synchronized Path config() {
    StringBuilder text = new StringBuilder("sources:\n");
    sources.forEach(
        (name, keys) -> {
          text.append("  " + name + ":\n");
          keys.forEach((key, yaml) -> text.append("    " + key + ": " + yaml + "\n"));
        });
    Map<String, String> all = new LinkedHashMap<>(settings);
    if (!mergesLocally && !hiveUrl.isEmpty()) {
      all.merge("merge", "{local_size: 0}", (own, unused) -> own.replace("{", "{local_size: 0, "));
    }
    all.forEach((key, yaml) -> text.append(key + ": " + yaml + "\n"));
    Path file = folder.resolve("combline.yaml");
    try {
      // A running command may be reading it.
      boolean same = Files.exists(file) && Files.readString(file).contentEquals(text);
      return same ? file : Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> withConfig(String... args) {
    return Stream.concat(Stream.of(args), Stream.of("-c", config().toString())).toList();
  }

  Running start(String... args) {
    return new Running(withConfig(args), "", environment);
  }

  Outcome attempt(String... args) {
    return start(args).await();
  }

  Outcome pipe(String input, String... args) {
    return new Running(withConfig(args), input, environment).await();
  }

  /** Runs a command that must succeed, and gives its stdout. */
  String run(String... args) {
    return attempt(args).expect(0).out();
  }

  Spawned spawn(String heap, String... args) throws IOException {
    return new Spawned(folder, heap, withConfig(args), environment);
  }

  JsonNode status() {
    try {
      return new ObjectMapper().readTree(attempt("status", "--json").out());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A missing node if status does not list the table. */
  JsonNode status(String table) {
    JsonNode tables = status().path("tables");
    return tables
        .valueStream()
        .filter(row -> row.get("table").asText().equals(table))
        .findFirst()
        .orElse(tables.path(-1));
  }

  void awaitState(String table, String state) {
    await()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(300))
        .untilAsserted(() -> assertThat(status(table).path("state").asText()).isEqualTo(state));
  }

  String view(String table) {
    return status(table).get("hive_table").asText();
  }

  SourceState state(String source) {
    try (Storage opened = Storage.open(storage())) {
      return new ManifestLog(opened.source(source)).latest().orElseThrow();
    }
  }

  Table table(String source, String name) {
    return state(source).sourceTables().stream()
        .filter(table -> table.name().table().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /**
   * Returns the tables whose files come from a second copy or a TRUNCATE, as {@code schema.table}.
   */
  List<String> copiedAgain(String source) {
    return state(source).sourceTables().stream()
        .filter(table -> table.fileSets().stream().anyMatch(files -> files.origin() > 1))
        .map(Table::label)
        .toList();
  }

  /** The views are right before and after a merge, and no table was copied twice. */
  void assertFollowedAndMerged(String source) {
    assertViewsEqualSources();
    run("merge");
    assertThat(status().findValues("unmerged")).allMatch(lines -> lines.asLong() == 0);
    assertViewsEqualSources();
    assertThat(state(source).sourceTables()).allMatch(table -> table.lastVersion() == 1);
  }

  /** Every table of the sources has a view with just its rows, and there is no other table. */
  void assertViewsEqualSources() {
    try (Hive hive = new Hive(hiveUrl)) {
      Copies.assertEqual(hive, pairs());
    }
  }

  /** Every table of the sources with its view, which is current. */
  List<Copies.Pair> pairs() {
    return pairs(status().get("tables"), "hive_table");
  }

  private List<Copies.Pair> pairs(Iterable<JsonNode> tables, String nameKey) {
    List<Copies.Pair> pairs = new ArrayList<>();
    schemas.forEach(
        (source, selected) -> {
          Map<TableName, String> views = new TreeMap<>();
          for (JsonNode row : tables) {
            if (row.get("source").asText().equals(source)) {
              assertThat(row.get("state").asText()).as(row.toString()).isIn("current", "snapshot");
              views.put(
                  new TableName(row.get("schema").asText(), row.get("table").asText()),
                  row.get(nameKey).asText());
            }
          }
          for (Schema schema : selected) {
            for (String table : schema.tables()) {
              String view = views.remove(new TableName(schema.name(), table));
              assertThat(view).as("the view of %s.%s", schema, table).isNotNull();
              pairs.add(new Copies.Pair(schema, table, view));
            }
          }
          assertThat(views).as("views without a table").isEmpty();
        });
    return pairs;
  }
}
