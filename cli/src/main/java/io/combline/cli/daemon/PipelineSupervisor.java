package io.combline.cli.daemon;

import io.combline.cli.check.Prerequisites;
import io.combline.cli.config.Config;
import io.combline.cli.process.Invocation;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.engine.Pipeline;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows every source of a config, and takes up edits of the file without touching the rest. */
public final class PipelineSupervisor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PipelineSupervisor.class);
  private static final Duration POLL = Duration.ofMillis(500);

  private final Invocation invocation;
  private final Map<String, PipelineRunner> followers = new ConcurrentSkipListMap<>();
  private final BlockingQueue<Throwable> faults = new LinkedBlockingQueue<>();
  private volatile Services services;
  private volatile boolean closed;

  public PipelineSupervisor(Invocation invocation, Services services) {
    this.invocation = invocation;
    this.services = services;
  }

  Services services() {
    return services;
  }

  public List<Pipeline> pipelines() {
    return followers.values().stream().map(PipelineRunner::pipeline).toList();
  }

  /** Returns the exit code, once it is closed or every source has met a fault of our own. */
  public int run(Prerequisites outcome) throws InterruptedException {
    apply(services, outcome);
    List<Long> applied = List.of();
    List<Long> seen = stamp();
    while (!closed) {
      Throwable fault = faults.poll(POLL.toMillis(), TimeUnit.MILLISECONDS);
      if (fault != null && followers.values().stream().allMatch(PipelineRunner::hasGivenUp)) {
        return invocation.explain(fault);
      }
      // A file that is still being written may parse, and lack tables that we would then drop.
      List<Long> now = stamp();
      if (now.equals(seen) && !now.equals(applied)) {
        applied = now;
        reload();
      }
      seen = now;
    }
    return 0;
  }

  private List<Long> stamp() {
    File file = services.config().file().toFile();
    return List.of(file.lastModified(), file.length());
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
      Services next = services.with(edited);
      List<String> changed =
          edited.sourceNames().stream().filter(name -> !edited.agreesOn(name, old)).toList();
      Prerequisites outcome = Prerequisites.testSources(next, changed);
      outcome.logWarnings();
      if (!outcome.onlyDownOrHeld()) {
        next.closeSources();
        throw ComblineException.user(String.join("\n", outcome.failures()));
      }
      apply(next, outcome);
    } catch (ComblineException e) {
      LOG.error("The edit of {} is not taken up. {}", old.file(), e.getMessage());
    }
  }

  private synchronized void apply(Services next, Prerequisites outcome) {
    Config old = services.config();
    for (String name : List.copyOf(followers.keySet())) {
      if (!old.agreesOn(name, next.config())) {
        LOG.info("{}: its config has changed.", name);
        PipelineRunner follower = Objects.requireNonNull(followers.remove(name));
        follower.close();
        follower.pipeline().context().source().close();
      }
    }
    services = next;
    for (String name : next.sourceNames()) {
      if (!closed && !followers.containsKey(name)) {
        PipelineRunner follower = new PipelineRunner(new Pipeline(next.context(name)));
        followers.put(name, follower);
        follower.start(outcome.isFit(name), faults::add);
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    // So that they all commit their last blocks at the same time.
    followers.values().forEach(PipelineRunner::stop);
    followers.values().forEach(PipelineRunner::close);
  }
}
