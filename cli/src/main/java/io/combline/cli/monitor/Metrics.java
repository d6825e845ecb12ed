package io.combline.cli.monitor;

import io.combline.cli.output.Times;
import io.combline.core.model.Recopies;
import io.combline.core.model.Table;
import io.combline.core.model.TargetMark;
import io.combline.core.model.TargetProgress;
import io.combline.engine.status.Status;
import io.combline.engine.task.SourceMetrics;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Writes the sources' metrics in Prometheus's text format. */
final class Metrics {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  private Metrics() {}

  /** Sources and tables come and go, so each scrape has a registry of its own. */
  static String scrape(List<Sampler.Sample> sources, boolean healthy) {
    Metrics metrics = new Metrics();
    try {
      new JvmMemoryMetrics().bindTo(metrics.registry);
      metrics.gauge("healthy", "1 while the health check passes", Tags.empty(), healthy ? 1 : 0);
      sources.forEach(metrics::add);
      return metrics.registry.scrape();
    } finally {
      metrics.registry.close();
    }
  }

  private void add(Sampler.Sample source) {
    Tags tags = Tags.of("source", source.report().name());
    Status status = source.report().status();
    seconds("lag", "Time since the views were last known to be complete", tags, Times.lag(status));
    seconds("log.retention.left", "The log's retention less the lag", tags, source.retentionLeft());
    source
        .report()
        .heldLogBytes()
        .ifPresent(
            bytes ->
                gauge("log.held.bytes", "Log that the source keeps for Combline", tags, bytes));
    gauge("seqno", "Seqno of the last committed transaction", tags, status.seqno());
    gauge("owner", "1 while this process follows the source", tags, source.isOwner() ? 1 : 0);
    gauge("paused", "1 while paused or removed", tags, status.pause().isPresent() ? 1 : 0);
    gauge("failing.jobs", "Jobs being tried again", tags, source.metrics().failures().size());
    for (Table.State state : Table.State.values()) {
      long count = status.tables().stream().filter(row -> row.state() == state).count();
      gauge("tables", "Tables in each state", tags.and("state", state.toString()), count);
    }
    for (Status.Row row : status.tables()) {
      Tags table = tags.and("schema", row.name().schema(), "table", row.name().table());
      gauge("table.unmerged.lines", "Staged lines not yet in the base", table, row.unmerged());
      seconds(
          "table.lag",
          "Time since the view was last known to be complete",
          table,
          Times.age(row.completeThroughMillis()));
      Recopies recopies = row.recopies();
      total(
          "table.recopies",
          "Times that the table was copied again",
          table,
          recopies == null ? 0 : recopies.count());
    }
    status.targets().forEach((name, mark) -> add(tags.and("target", name), mark));
    count("transactions", "Transactions committed", source, SourceMetrics.Count.TRANSACTIONS);
    count("staged.lines", "Change lines committed", source, SourceMetrics.Count.STAGED_LINES);
    count(
        "staged.bytes",
        "Bytes of staging files committed",
        source,
        SourceMetrics.Count.STAGED_BYTES);
    count("blocks", "Blocks committed", source, SourceMetrics.Count.BLOCKS);
    count("copied.rows", "Rows copied into the base", source, SourceMetrics.Count.COPIED_ROWS);
    count("merges", "Merges committed", source, SourceMetrics.Count.MERGES);
  }

  private void add(Tags tags, TargetMark mark) {
    TargetProgress progress = mark.progress();
    seconds(
        "target.lag",
        "Time since the target was last known to be complete",
        tags,
        Times.age(mark.completeThroughMillis()));
    gauge("target.seqno", "Seqno of the last transaction in the target", tags, progress.seqno());
    for (Table.State state : Table.State.values()) {
      long count = progress.tables().values().stream().filter(row -> row.state() == state).count();
      gauge(
          "target.tables",
          "The target's tables in each state",
          tags.and("state", state.toString()),
          count);
    }
    total(
        "target.conflicts",
        "Changes that did not find their row as the source had it",
        tags,
        progress.conflicts());
  }

  private void total(String name, String help, Tags tags, long value) {
    Counter.builder("combline." + name)
        .description(help)
        .tags(tags)
        .register(registry)
        .increment((double) value);
  }

  private void seconds(String name, String help, Tags tags, Optional<Duration> time) {
    time.ifPresent(known -> gauge(name + ".seconds", help, tags, known.toMillis() / 1000.0));
  }

  private void gauge(String name, String help, Tags tags, Number value) {
    Gauge.builder("combline." + name, () -> value).description(help).tags(tags).register(registry);
  }

  private void count(String name, String help, Sampler.Sample source, SourceMetrics.Count count) {
    FunctionCounter.builder(
            "combline." + name, source.metrics(), metrics -> (double) metrics.get(count))
        .description(help)
        .tag("source", source.report().name())
        .register(registry);
  }
}
