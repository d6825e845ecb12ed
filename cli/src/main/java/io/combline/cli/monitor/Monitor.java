package io.combline.cli.monitor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.cli.config.Config;
import io.combline.cli.output.SourceReport;
import io.combline.cli.output.StatusReport;
import io.combline.cli.process.BackgroundThreads;
import io.combline.core.model.JobFailure;
import io.combline.engine.Pipeline;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves {@code /metrics}, {@code /health}, {@code /live} and the status page for some pipelines.
 */
public final class Monitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
  private static final String JSON = "application/json";

  private final Duration maxLag;
  private final Supplier<List<Pipeline>> pipelines;
  private final Supplier<Optional<String>> refusedEdit;
  private final Map<String, Sampler> samplers = new TreeMap<>();
  private final ReadOnlyServer server;
  private final Thread watcher;

  private Monitor(
      Config.Monitoring settings,
      Supplier<List<Pipeline>> pipelines,
      Supplier<Optional<String>> refusedEdit) {
    this.maxLag = settings.maxLag();
    this.pipelines = pipelines;
    this.refusedEdit = refusedEdit;
    Map<String, Supplier<ReadOnlyServer.Reply>> routes = new HashMap<>(page(this::status));
    routes.put("/health", this::health);
    routes.put("/live", this::live);
    routes.put("/metrics", () -> ok("text/plain; version=0.0.4", metrics()));
    this.server = new ReadOnlyServer(settings, routes);
    this.watcher = BackgroundThreads.start("monitor", this::watch);
  }

  /**
   * Starts the server. Throws if it cannot listen on the configured address.
   *
   * @param refusedEdit says why an edit of the config has not been applied
   */
  public static Monitor start(
      Config.Monitoring settings,
      Supplier<List<Pipeline>> pipelines,
      Supplier<Optional<String>> refusedEdit) {
    Monitor monitor = new Monitor(settings, pipelines, refusedEdit);
    LOG.info("The status page is at {}", monitor.server.url());
    return monitor;
  }

  /** Returns the routes of the status page. */
  static Map<String, Supplier<ReadOnlyServer.Reply>> page(Supplier<JsonNode> status) {
    return Map.of(
        "/", () -> file("index.html", "text/html"),
        "/page.css", () -> file("page.css", "text/css"),
        "/page.js", () -> file("page.js", "text/javascript"),
        "/status.json", () -> ok(JSON, status.get().toString()));
  }

  private void watch() throws InterruptedException {
    try {
      while (true) {
        samplers();
        Thread.sleep(1000);
      }
    } finally {
      keepOnly(List.of());
    }
  }

  private synchronized List<Sampler> samplers() {
    List<Pipeline> now = pipelines.get();
    keepOnly(now.stream().map(pipeline -> pipeline.context().name()).toList());
    for (Pipeline pipeline : now) {
      samplers
          .computeIfAbsent(pipeline.context().name(), name -> new Sampler(pipeline))
          .follow(pipeline);
    }
    return List.copyOf(samplers.values());
  }

  private synchronized void keepOnly(List<String> kept) {
    samplers.forEach(
        (name, sampler) -> {
          if (!kept.contains(name)) {
            sampler.close();
          }
        });
    samplers.keySet().retainAll(kept);
  }

  private List<String> problems() {
    return samplers().stream()
        .flatMap(one -> Health.problems(one.sample().report(), maxLag, one::lastSeenWell).stream())
        .toList();
  }

  private String metrics() {
    return Metrics.scrape(samplers().stream().map(Sampler::sample).toList(), problems().isEmpty());
  }

  private ReadOnlyServer.Reply health() {
    return verdict(problems());
  }

  /** Fails only for what a restart of this process may cure. */
  private ReadOnlyServer.Reply live() {
    return verdict(
        pipelines.get().stream()
            .flatMap(pipeline -> pipeline.context().metrics().failures().stream())
            .filter(failure -> failure.kind() == JobFailure.Kind.BUG)
            .map(JobFailure::summary)
            .toList());
  }

  private static ReadOnlyServer.Reply verdict(List<String> problems) {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    body.put("status", problems.isEmpty() ? "UP" : "DOWN");
    problems.forEach(body.putArray("problems")::add);
    int code = problems.isEmpty() ? HttpURLConnection.HTTP_OK : HttpURLConnection.HTTP_UNAVAILABLE;
    return new ReadOnlyServer.Reply(code, JSON, body.toString());
  }

  private JsonNode status() {
    List<Sampler> sources = samplers();
    List<SourceReport> reports = sources.stream().map(one -> one.sample().report()).toList();
    ObjectNode report = StatusReport.json(reports);
    Set<String> problems = new LinkedHashSet<>(problems());
    problems.forEach(report.putArray("problems")::add);
    Stream.concat(
            refusedEdit.get().stream(),
            reports.stream().flatMap(one -> Health.warnings(one).stream()))
        .filter(warning -> !problems.contains(warning))
        .forEach(report.putArray("warnings")::add);
    for (int i = 0; i < sources.size(); i++) {
      ArrayNode history = ((ObjectNode) report.get("sources").get(i)).putArray("lag_history");
      sources
          .get(i)
          .history()
          .forEach(at -> history.addArray().add(at.millis()).add(at.lagSeconds()));
    }
    return report;
  }

  private static ReadOnlyServer.Reply file(String name, String type) {
    try (InputStream in = Objects.requireNonNull(Monitor.class.getResourceAsStream(name))) {
      return ok(type, new String(in.readAllBytes(), StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ReadOnlyServer.Reply ok(String type, String body) {
    return new ReadOnlyServer.Reply(HttpURLConnection.HTTP_OK, type, body);
  }

  @Override
  public void close() {
    server.close();
    watcher.interrupt();
  }
}
