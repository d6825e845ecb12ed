package io.combline.cli.config;

import io.combline.changes.TargetDefinition;
import io.combline.core.model.MergePolicy;
import io.combline.core.model.SnapshotQuery;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TablePattern;
import io.combline.engine.context.Policy;
import io.combline.extractor.postgres.PostgresSource;
import io.combline.hdfs.io.Kerberos;
import io.combline.hdfs.io.StorageUrl;
import io.combline.hive.session.HiveSettings;
import io.combline.workflows.settings.MergeSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;

/** Reads a config file. It lists the keys and their defaults. */
final class ConfigReader {
  private static final int MAX_THREADS = 64;
  private static final int HIGHEST_PORT = 65_535;
  private static final long MAX_ROWS = 1_000_000_000_000L;

  private ConfigReader() {}

  static Config read(Path file, Map<String, String> environment) {
    String text = YamlFile.read(file);
    ConfigFile typed = new ConfigFile(file, text, environment);
    Section root = root(typed, file, text);
    List<SourceSettings> sources = sources(root, file);
    List<String> names = sources.stream().map(SourceSettings::name).toList();
    Map<String, Config.Rules> rules = new HashMap<>();
    for (String name : names) {
      Section source = root.section("sources").section(name);
      rules.put(
          name,
          new Config.Rules(
              NamingReader.renames(source.caseSensitiveSection("rename")),
              ColumnsReader.read(source),
              HistoryReader.read(root, name, names),
              PartitionReader.read(source)));
    }
    List<TargetDefinition> targets =
        TargetsReader.read(root.section("targets"), file, keepDropped(root));
    Config config =
        new Config(
            file,
            sources,
            rules,
            NamingReader.shards(root.section("shards"), names),
            targets,
            cluster(root, file),
            policy(root, targets),
            merges(root),
            monitoring(root.section("monitor").allow("enabled", "host", "port", "max_lag")),
            typed.valueFiles());
    if (!config.hasHive()) {
      requireWorksWithoutHive(root, config);
    }
    return config;
  }

  static StorageConfig readStorage(Path file, Map<String, String> environment) {
    String text = YamlFile.read(file);
    Section root = root(new ConfigFile(file, text, environment), file, text);
    return new StorageConfig(
        sourceNames(root), TargetsReader.filters(root.section("targets")), storage(root, file));
  }

  private static Section root(ConfigFile typed, Path file, String text) {
    return new Section(typed, "", YamlFile.parse(file, text))
        .allow(
            "sources",
            "snapshots",
            "shards",
            "storage",
            "hive",
            "targets",
            "kerberos",
            "history",
            "block",
            "copy",
            "recopy",
            "dropped",
            "transactions",
            "flags",
            "merge",
            "oozie",
            "monitor");
  }

  private static void requireWorksWithoutHive(Section root, Config config) {
    if (config.targets().isEmpty()) {
      throw root.errorAt(
          "hive",
          "with `hive: none` and no targets, the tables have no destination.",
          "Add one under `targets`.");
    }
    Map<String, Boolean> used =
        Map.of(
            "history",
                config.rules().values().stream()
                    .anyMatch(rules -> !rules.history().tables().isEmpty()),
            "shards", !config.shards().isEmpty(),
            "oozie",
                config.merges().scheduler() == MergeSettings.Scheduler.OOZIE || root.has("oozie"));
    used.forEach(
        (key, inUse) -> {
          if (inUse) {
            throw root.errorAt(
                key, key + " needs Hive, and hive is none.", "Remove it, or name a Hive.");
          }
        });
  }

  private static Config.Monitoring monitoring(Section monitor) {
    return new Config.Monitoring(
        monitor.parsed("enabled", ConfigValues::bool).orElse(true),
        monitor.text("host").orElse("127.0.0.1"),
        monitor.parsed("port", text -> (int) ConfigValues.count(text, HIGHEST_PORT)),
        monitor.parsed("max_lag", ConfigValues::positiveDuration).orElse(Duration.ofMinutes(5)));
  }

  private static List<String> sourceNames(Section root) {
    List<String> names = root.section("sources").keys();
    if (names.isEmpty()) {
      throw root.errorAt(
          "sources",
          "it has no sources.",
          "Add one, such as `sources: {main: {url: \"jdbc:mysql://db1:3306/shop\", user: combline}}`.");
    }
    return names;
  }

  private static List<SourceSettings> sources(Section root, Path file) {
    Section sources = root.section("sources");
    List<String> names = sourceNames(root);
    Map<String, List<SnapshotQuery>> queries =
        SnapshotsReader.bySource(root.section("snapshots"), names);
    return names.stream()
        .map(name -> source(sources, name, queries.getOrDefault(name, List.of()), file))
        .toList();
  }

  private static SourceSettings source(
      Section sources, String name, List<SnapshotQuery> queries, Path file) {
    if (!name.matches(NamingReader.DATABASE_NAME)) {
      throw sources.errorAt(
          name,
          "'" + name + "' cannot name a source, since it starts the names of Hive databases.",
          NamingReader.DATABASE_NAME_RULE);
    }
    Section source =
        sources
            .section(name)
            .allow(
                "url",
                "user",
                "password",
                "tables",
                "exclude",
                "append_only",
                "rename",
                "columns",
                "hash_key",
                "partition",
                "driver");
    List<TablePattern> tables = source.list("tables", TablePattern::parse);
    boolean noTables = tables.isEmpty() && source.has("tables");
    if (noTables && queries.isEmpty()) {
      throw source.errorAt(
          "tables",
          "sources." + name + ".tables is empty, so it matches nothing.",
          "List some, such as [\"shop.*\"], or leave the key out to copy all.");
    }
    Login login = Login.read(source, "jdbc:mysql://db1:3306/shop", "combline");
    List<TablePattern> appendOnly = source.list("append_only", TablePattern::parse);
    if (!appendOnly.isEmpty() && !PostgresSource.accepts(login.url())) {
      throw source.errorAt(
          "append_only",
          "sources."
              + name
              + ".append_only is only for PostgreSQL, and the url does not start with jdbc:postgresql:.",
          "Remove it. MySQL and MariaDB log every change of a table, even if it has no key.");
    }
    return new SourceSettings(
        name,
        login.url(),
        login.user(),
        login.password(),
        new TableFilter(tables, source.list("exclude", TablePattern::parse)),
        appendOnly,
        queries,
        noTables,
        source.list("driver", file.toAbsolutePath()::resolveSibling));
  }

  private static Optional<Config.ClusterSettings> cluster(Section root, Path file) {
    return storage(root, file)
        .map(found -> new Config.ClusterSettings(found.storage(), hive(root), found.keytab()));
  }

  private static boolean isHiveNone(Section root) {
    return !root.isSection("hive")
        && root.text("hive").filter(text -> text.strip().equalsIgnoreCase("none")).isPresent();
  }

  private static Optional<HiveSettings> hive(Section root) {
    if (isHiveNone(root)) {
      return Optional.empty();
    }
    Section hive = root.section("hive").allow("url", "user", "password");
    return Optional.of(
        new HiveSettings(
            hive.required("url", "jdbc:hive2://hs2:10000").strip(),
            hive.text("user").orElse(null),
            hive.password("password").orElse(null)));
  }

  /** Reads the cluster's settings, apart from Hive's. */
  private static Optional<Config.ClusterSettings> storage(Section root, Path file) {
    if (!root.has("storage") && !root.has("hive")) {
      if (root.has("kerberos")) {
        throw root.errorAt(
            "kerberos", "the sandbox has no Kerberos.", "Name your cluster with storage and hive.");
      }
      return Optional.empty();
    }
    Optional<Kerberos.Keytab> keytab =
        root.has("kerberos")
            ? Optional.of(keytab(root.section("kerberos"), file))
            : Optional.empty();
    if (isHiveNone(root)) {
      String local = "file:" + Config.sandboxFolder(file).resolve("storage");
      return Optional.of(
          new Config.ClusterSettings(
              root.parsed("storage", StorageUrl::parse).orElse(local), Optional.empty(), keytab));
    }
    if (root.has("storage") != root.has("hive")) {
      throw root.errorAt(
          root.has("hive") ? "hive" : "storage",
          "storage and hive go together, and "
              + (root.has("hive") ? "storage" : "hive")
              + " is missing.",
          "Give both to use your cluster, or neither to use a local sandbox. `hive: none` feeds only the targets.");
    }
    root.required("storage", "hdfs://namenode:8020/combline");
    String storage = root.parsed("storage", StorageUrl::parse).orElseThrow();
    if (StorageUrl.isS3(storage) && merges(root).scheduler() == MergeSettings.Scheduler.OOZIE) {
      throw root.section("merge")
          .errorAt(
              "scheduler",
              "Oozie's workflows claim a merge by renaming a file, which is not atomic on S3.",
              "Use `scheduler: timer`, or keep the storage on HDFS.");
    }
    return Optional.of(new Config.ClusterSettings(storage, Optional.empty(), keytab));
  }

  private static Kerberos.Keytab keytab(Section kerberos, Path file) {
    kerberos.allow("principal", "keytab");
    return new Kerberos.Keytab(
        kerberos.required("principal", "combline@EXAMPLE.COM").strip(),
        file.toAbsolutePath()
            .resolveSibling(kerberos.required("keytab", "/etc/combline.keytab").strip()));
  }

  private static Policy policy(Section root, List<TargetDefinition> targets) {
    Duration blockInterval =
        targets.stream()
            .flatMap(target -> target.longestBlock().stream())
            .reduce(Duration.ofSeconds(10), BinaryOperator.minBy(Comparator.naturalOrder()));
    Section block = root.section("block").allow("interval", "rows");
    Section copy = root.section("copy").allow("connections", "rows_per_second");
    Section recopy = root.section("recopy").allow("max_size", "window");
    return new Policy(
        new Policy.Blocks(interval(block, blockInterval), rows(block).orElse(10_000L)),
        new Policy.Copying(
            threads(copy, "connections", 4),
            copy.parsed("rows_per_second", text -> ConfigValues.count(text, MAX_ROWS)),
            recopy.parsed("max_size", ConfigValues::bytes).orElse(10L << 30),
            recopy.parsed("window", ConfigValues::window)),
        mergePolicy(root),
        keepDropped(root),
        new Policy.Retention(retention(root, "transactions"), retention(root, "flags")));
  }

  private static Duration keepDropped(Section root) {
    return root.section("dropped")
        .allow("keep")
        .parsed("keep", ConfigValues::duration)
        .orElse(Duration.ofDays(7));
  }

  private static Optional<Duration> retention(Section root, String key) {
    return root.section(key)
        .allow("retention")
        .parsed("retention", ConfigValues::durationOrForever)
        .orElse(Optional.of(Duration.ofDays(30)));
  }

  private static MergePolicy mergePolicy(Section root) {
    Section merge =
        root.section("merge")
            .allow(
                "interval",
                "rows",
                "concurrency",
                "part_size",
                "local_size",
                "grace",
                "queue",
                "scheduler");
    return new MergePolicy(
        interval(merge, Duration.ofHours(1)),
        rows(merge).stream().mapToLong(Long::longValue).findFirst(),
        merge.parsed("grace", ConfigValues::duration).orElse(Duration.ofHours(1)));
  }

  private static MergeSettings merges(Section root) {
    Section merge = root.section("merge");
    return new MergeSettings(
        mergePolicy(root),
        threads(merge, "concurrency", 2),
        merge.parsed("part_size", ConfigValues::bytes).orElse(64L << 20),
        merge.parsed("local_size", ConfigValues::bytes).orElse(32L << 20),
        merge.parsed("queue", MergeReader::queue),
        merge.parsed("scheduler", MergeReader::scheduler).orElse(MergeSettings.Scheduler.TIMER),
        MergeReader.oozie(root.section("oozie")));
  }

  private static Duration interval(Section section, Duration defaultValue) {
    return section.parsed("interval", ConfigValues::positiveDuration).orElse(defaultValue);
  }

  private static Optional<Long> rows(Section section) {
    return section.parsed("rows", text -> ConfigValues.count(text, MAX_ROWS));
  }

  private static int threads(Section section, String key, int defaultValue) {
    return section
        .parsed(key, text -> (int) ConfigValues.count(text, MAX_THREADS))
        .orElse(defaultValue);
  }
}
