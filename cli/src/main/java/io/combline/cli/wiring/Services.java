package io.combline.cli.wiring;

import io.combline.changes.StoredSource;
import io.combline.changes.StoredTableMerger;
import io.combline.cli.config.Config;
import io.combline.cli.process.Invocation;
import io.combline.core.ComblineException;
import io.combline.core.model.PauseReason;
import io.combline.core.model.SourceState;
import io.combline.core.spi.Source;
import io.combline.engine.Pipeline;
import io.combline.engine.capture.ServerCheck;
import io.combline.engine.context.SourceContext;
import io.combline.engine.status.Status;
import io.combline.engine.task.SourceMetrics;
import io.combline.engine.task.TaskScheduler;
import io.combline.engine.task.ThreadScheduler;
import io.combline.extractor.Sources;
import io.combline.hdfs.FolderStorage;
import io.combline.hdfs.io.Storage;
import io.combline.hive.session.HiveSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Gives a command the sources, storage and Hive that a config names, and builds pipelines from
 * them. Each is opened when it is first needed.
 */
public final class Services {
  private final Config config;
  private final Invocation invocation;
  private final ClusterAccess cluster;
  private final Map<String, Source> sources = new LinkedHashMap<>();

  public Services(Config config, Invocation invocation) {
    this(
        config,
        invocation,
        new ClusterAccess(config.cluster(), config.sandboxFolder(), invocation.resources()));
  }

  private Services(Config config, Invocation invocation, ClusterAccess cluster) {
    this.config = config;
    this.invocation = invocation;
    this.cluster = cluster;
  }

  /**
   * Returns the services of an edited config. They share this storage and Hive, but open their own
   * sources.
   */
  public Services withConfig(Config edited) {
    return new Services(edited, invocation, cluster);
  }

  public Config config() {
    return config;
  }

  public ClusterAccess cluster() {
    return cluster;
  }

  public List<String> sourceNames() {
    return config.sourceNames();
  }

  public synchronized Source source(String name) {
    return sources.computeIfAbsent(
        name, unused -> invocation.resources().add(Sources.open(config.source(name))));
  }

  public HiveSettings hive() {
    return cluster
        .settings()
        .hive()
        .orElseThrow(
            () ->
                ComblineException.user(
                    "This command needs Hive, and the config has `hive: none`.\nQuery the targets with their own clients."));
  }

  public Storage storage() {
    return cluster.storage();
  }

  public FolderStorage storageOf(String name) {
    return cluster.storageOf(name);
  }

  public StoredSource storedSource(String name) {
    return new StoredSource(storage().source(name));
  }

  /** Reads a source's status. It creates no sandbox if there has never been one. */
  public Status status(String name) {
    return cluster.exists()
        ? Status.read(name, storageOf(name), config.targetSettings())
        : Status.none(name);
  }

  /**
   * Returns the newest state that is intact, or nothing before the first commit. It creates no
   * sandbox.
   */
  public Optional<SourceState> state(String name) {
    return cluster.exists() ? storageOf(name).commits().head().state() : Optional.empty();
  }

  /** Throws if the source is held, as {@link ServerCheck#require} does. It creates no sandbox. */
  public void requireKnownServer(String name) {
    if (cluster.exists()) {
      ServerCheck.require(name, source(name), storageOf(name));
    } else {
      source(name).requireUnused();
    }
  }

  public ComblineException noSuchSource(String typed) {
    return ComblineException.user(
        "There is no source '%s'.\nThe config has %s."
            .formatted(typed, String.join(", ", sourceNames())));
  }

  /** Closes the sources early, which is needed when an edited config is rejected. */
  public synchronized void closeSources() {
    sources.values().forEach(Source::close);
  }

  /** Leaves out the sources that are paused or removed, and prints a line about each of them. */
  public List<String> withoutPaused(List<String> names) {
    return names.stream()
        .filter(
            name -> {
              Optional<PauseReason> pause =
                  cluster.exists() ? storageOf(name).pauseFlag().read() : Optional.empty();
              pause.ifPresent(reason -> invocation.console().err().println(reason.explain(name)));
              return pause.isEmpty();
            })
        .toList();
  }

  public List<Pipeline> pipelines(List<String> names) {
    List<SourceContext> contexts = names.stream().map(this::context).toList();
    List<Pipeline> pipelines =
        contexts.stream()
            .map(context -> invocation.resources().add(new Pipeline(context)))
            .toList();
    // All are told to stop before any is closed, so that they commit their last blocks at the
    // same time.
    invocation.resources().onClose(() -> pipelines.forEach(Pipeline::stop));
    return pipelines;
  }

  /** Returns the pipelines of all sources, or none if that would create a sandbox. */
  public List<Pipeline> allPipelines() {
    return pipelines(cluster.exists() ? sourceNames() : List.of());
  }

  /** Returns the pipelines of the sources that are not paused and have committed something. */
  public List<Pipeline> startedPipelines() {
    return pipelines(
        withoutPaused(sourceNames()).stream()
            .filter(name -> status(name).position() != null)
            .toList());
  }

  public SourceContext context(String name) {
    return context(name, ThreadScheduler.INSTANCE);
  }

  public SourceContext context(String name, TaskScheduler scheduler) {
    return new SourceContext(
        name,
        source(name),
        config.selection(name),
        config.renames(name),
        config.rules(name).privateColumns(),
        config.rules(name).history(),
        config.rules(name).layouts(),
        storageOf(name),
        cluster
            .settings()
            .hive()
            .map(
                hive ->
                    HiveQueryEngine.of(
                        config, name, storageOf(name), hive, invocation.console().progress())),
        new StoredTableMerger(storage().source(name), config.merges().partBytes()),
        config.targets().stream().map(target -> target.open(name, storedSource(name))).toList(),
        config.policy(),
        invocation.console().progress(),
        new SourceMetrics(),
        scheduler);
  }
}
