package io.combline.cli;

import io.combline.cli.config.Config;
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
final class Supervisor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
  private static final Duration POLL = Duration.ofMillis(500);

  private final Main main;
  private final Map<String, Follower> followers = new ConcurrentSkipListMap<>();
  private final BlockingQueue<Throwable> faults = new LinkedBlockingQueue<>();
  private volatile Deployment deployment;
  private volatile boolean closed;

  Supervisor(Main main, Deployment deployment) {
    this.main = main;
    this.deployment = deployment;
  }

  Deployment deployment() {
    return deployment;
  }

  List<Pipeline> pipelines() {
    return followers.values().stream().map(Follower::pipeline).toList();
  }

  /** Returns the exit code, once it is closed or every source has met a fault of our own. */
  int run(Prerequisites outcome) throws InterruptedException {
    apply(deployment, outcome);
    List<Long> applied = List.of();
    List<Long> seen = stamp();
    while (!closed) {
      Throwable fault = faults.poll(POLL.toMillis(), TimeUnit.MILLISECONDS);
      if (fault != null && followers.values().stream().allMatch(Follower::hasGivenUp)) {
        return main.explain(fault);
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
    File file = deployment.config().file().toFile();
    return List.of(file.lastModified(), file.length());
  }

  private void reload() {
    Config old = deployment.config();
    try {
      Config edited = Config.load(old.file(), main.console().environment());
      if (!edited.cluster().equals(old.cluster())
          || !edited.monitoring().equals(old.monitoring())) {
        throw ComblineException.user(
            "A change of storage, hive, kerberos or monitor needs a restart.");
      }
      Deployment next = deployment.with(edited);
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

  private synchronized void apply(Deployment next, Prerequisites outcome) {
    Config old = deployment.config();
    for (String name : List.copyOf(followers.keySet())) {
      if (!old.agreesOn(name, next.config())) {
        LOG.info("{}: its config has changed.", name);
        Follower follower = Objects.requireNonNull(followers.remove(name));
        follower.close();
        follower.pipeline().context().source().close();
      }
    }
    deployment = next;
    for (String name : next.sourceNames()) {
      if (!closed && !followers.containsKey(name)) {
        Follower follower = new Follower(new Pipeline(next.context(name)));
        followers.put(name, follower);
        follower.start(outcome.isFit(name), faults::add);
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    // So that they all commit their last blocks at the same time.
    followers.values().forEach(Follower::stop);
    followers.values().forEach(Follower::close);
  }
}
