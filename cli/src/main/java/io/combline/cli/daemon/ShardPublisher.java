package io.combline.cli.daemon;

import io.combline.cli.config.Shards;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.model.SourceState;
import io.combline.core.util.Backoff;
import io.combline.core.util.Clock;
import io.combline.engine.Pipeline;
import io.combline.engine.task.SourceMetrics;
import io.combline.hive.ShardViews;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the views that combine several shards up to date with each shard's own views. */
public final class ShardPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(ShardPublisher.class);
  private static final Duration POLL = Duration.ofSeconds(2);

  /** Unchanged views are also published this often, in case someone has dropped or altered them. */
  private static final Duration RECONCILE_EVERY = Duration.ofMinutes(1);

  private static final Backoff.Rule AFTER_FAILURE = Backoff.Rule.fixed(Duration.ofSeconds(15));

  private static final String JOB = "updating the shards' views";

  private final Map<String, String> publishedDigests = new HashMap<>();

  /** By database, what went wrong when its views were last published. */
  private final Map<String, List<String>> lastProblems = new TreeMap<>();

  /**
   * Publishes the views that have changed, and returns a message for each view that could not be
   * updated.
   */
  public List<String> publish(Services services, List<Pipeline> pipelines) {
    Function<String, Optional<SourceState>> published =
        source ->
            pipelines.stream()
                .filter(pipeline -> pipeline.context().name().equals(source))
                .findFirst()
                .flatMap(Pipeline::published);
    List<String> problems = new ArrayList<>();
    lastProblems
        .keySet()
        .retainAll(services.config().shards().stream().map(Shards::database).toList());
    for (Shards shards : services.config().shards()) {
      for (ShardViews views : shards.views(published).stream().toList()) {
        if (!views.digest().equals(publishedDigests.get(shards.database()))) {
          List<String> found = views.publish(services.hive());
          problems.addAll(found);
          lastProblems.put(shards.database(), found);
          publishedDigests.put(shards.database(), views.digest());
        }
      }
    }
    return problems;
  }

  /** Publishes every few seconds, while this process is the owner of some source. */
  public void publishUntilInterrupted(PipelineSupervisor supervisor) throws InterruptedException {
    Backoff backoff = new Backoff(AFTER_FAILURE, Clock.SYSTEM);
    for (long round = 1; ; round++) {
      Thread.sleep(POLL.toMillis());
      if (round % RECONCILE_EVERY.dividedBy(POLL) == 0) {
        publishedDigests.clear();
      }
      try {
        if (supervisor.pipelines().stream().anyMatch(Pipeline::isOwner)) {
          publish(supervisor.services(), supervisor.pipelines()).forEach(LOG::error);
          showInStatus(supervisor, lastProblems.values().stream().flatMap(List::stream).toList());
        }
      } catch (ComblineException e) {
        LOG.warn("Cannot update the shards' views; trying again later. {}", e.getMessage());
        showInStatus(supervisor, List.of(e.getMessage()));
        Thread.sleep(backoff.failed().toMillis());
      }
    }
  }

  private static void showInStatus(PipelineSupervisor supervisor, List<String> problems) {
    Set<String> sharded =
        supervisor.services().config().shards().stream()
            .flatMap(shards -> shards.shards().stream())
            .map(shard -> shard.source())
            .collect(Collectors.toSet());
    for (Pipeline pipeline : supervisor.pipelines()) {
      SourceMetrics metrics = pipeline.context().metrics();
      if (problems.isEmpty()
          || !pipeline.isOwner()
          || !sharded.contains(pipeline.context().name())) {
        metrics.recovered(JOB);
      } else {
        metrics.failed(JOB, ComblineException.outside(String.join("\n", problems), null));
      }
    }
  }
}
