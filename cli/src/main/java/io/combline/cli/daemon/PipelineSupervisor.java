package io.combline.cli.daemon;

import io.combline.cli.check.Prerequisites;
import io.combline.cli.config.Config;
import io.combline.cli.process.Invocation;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.engine.Pipeline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a pipeline for every source of a config. When the file is edited, it restarts only the
 * pipelines whose settings have changed.
 */
public final class PipelineSupervisor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PipelineSupervisor.class);
  private static final Duration POLL = Duration.ofMillis(500);

  private final Invocation invocation;
  private final Map<String, PipelineRunner> runners = new ConcurrentSkipListMap<>();
  private final BlockingQueue<Throwable> bugs = new LinkedBlockingQueue<>();
  private volatile Services services;
  private volatile boolean closed;
  private volatile Optional<String> refusedEdit = Optional.empty();

  public PipelineSupervisor(Invocation invocation, Services services) {
    this.invocation = invocation;
    this.services = services;
  }

  Services services() {
    return services;
  }

  public List<Pipeline> pipelines() {
    return runners.values().stream().map(PipelineRunner::pipeline).toList();
  }

  /** Says why the config in use is not the one in the file, if that is so. */
  public Optional<String> refusedEdit() {
    return refusedEdit;
  }

  /** Runs until it is closed or a bug has stopped every source, and returns the exit code. */
  public int run(Prerequisites outcome) throws InterruptedException {
    apply(services, outcome);
    List<Long> applied = List.of();
    List<Long> seen = modifiedTimeAndLength();
    while (!closed) {
      Throwable bug = bugs.poll(POLL.toMillis(), TimeUnit.MILLISECONDS);
      if (bug != null && runners.values().stream().allMatch(PipelineRunner::isStoppedByBug)) {
        return invocation.explain(bug);
      }
      // A file that is still being written may parse but lack tables, which would then be
      // dropped. So it is loaded only once it has stayed the same for one poll.
      List<Long> now = modifiedTimeAndLength();
      if (now.equals(seen) && !now.equals(applied)) {
        applied = now;
        reload();
      }
      seen = now;
    }
    return 0;
  }

  private List<Long> modifiedTimeAndLength() {
    Config config = services.config();
    return Stream.concat(Stream.of(config.file()), config.valueFiles().stream())
        .map(Path::toFile)
        .flatMap(file -> Stream.of(file.lastModified(), file.length()))
        .toList();
  }

  private void reload() {
    Config old = services.config();
    try {
      Config edited = Config.load(old.file(), invocation.console().environment());
      if (!edited.cluster().equals(old.cluster())
          || !edited.monitoring().equals(old.monitoring())) {
        throw ComblineException.user(
            "A change of storage, hive, kerberos or monitor needs a restart.");
      }
      Services next = services.withConfig(edited);
      List<String> changed =
          edited.sourceNames().stream()
              .filter(name -> !edited.hasSameSettingsFor(name, old))
              .toList();
      Prerequisites outcome = Prerequisites.testSources(next, changed);
      outcome.logWarnings();
      if (!outcome.onlyDownOrHeld()) {
        next.closeSources();
        throw ComblineException.user(String.join("\n", outcome.failures()));
      }
      apply(next, outcome);
      refusedEdit = Optional.empty();
    } catch (ComblineException e) {
      String message =
          "Cannot apply the changes to %s, so the previous config stays in use. %s"
              .formatted(old.file(), e.getMessage());
      LOG.error("{}", message);
      refusedEdit = Optional.of(message);
    }
  }

  private synchronized void apply(Services next, Prerequisites outcome) {
    Config old = services.config();
    List<String> changed =
        runners.keySet().stream()
            .filter(name -> !old.hasSameSettingsFor(name, next.config()))
            .toList();
    for (String name : changed) {
      LOG.info("{}: its config has changed.", name);
      // The runner stays listed until its successor is, so that the monitor never misses the
      // source.
      PipelineRunner runner = Objects.requireNonNull(runners.get(name));
      runner.close();
      runner.pipeline().context().source().close();
    }
    services = next;
    runners.keySet().retainAll(next.sourceNames());
    for (String name : next.sourceNames()) {
      if (!closed && (changed.contains(name) || !runners.containsKey(name))) {
        PipelineRunner runner = new PipelineRunner(new Pipeline(next.context(name)));
        runners.put(name, runner);
        runner.start(outcome.hasPassed(name), bugs::add);
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    // All are told to stop before any is closed, so that they commit their last blocks at the
    // same time.
    runners.values().forEach(PipelineRunner::stop);
    runners.values().forEach(PipelineRunner::close);
  }
}
