package io.combline.cli.monitor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.cli.config.Config;
import io.combline.cli.output.StatusReport;
import io.combline.cli.process.BackgroundThreads;
import io.combline.engine.Pipeline;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves {@code /metrics}, {@code /health} and the status page for some pipelines. */
public final class Monitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
  private static final String JSON = "application/json";

  private final Duration maxLag;
  private final Supplier<List<Pipeline>> pipelines;
  private final Map<Pipeline, Sampler> samplers = new LinkedHashMap<>();
  private final ReadOnlyServer server;
  private final Thread watcher;

  private Monitor(Config.Monitoring settings, Supplier<List<Pipeline>> pipelines) {
    this.maxLag = settings.maxLag();
    this.pipelines = pipelines;
    this.server =
        new ReadOnlyServer(
            settings,
            Map.of(
                "/", () -> file("index.html", "text/html"),
                "/page.css", () -> file("page.css", "text/css"),
                "/page.js", () -> file("page.js", "text/javascript"),
                "/status.json", () -> ok(JSON, status().toString()),
                "/health", this::health,
                "/metrics", () -> ok("text/plain; version=0.0.4", metrics())));
    this.watcher = BackgroundThreads.start("monitor", this::watch);
  }

  /** Starts the server. Throws if it cannot listen on the configured address. */
  public static Monitor start(Config.Monitoring settings, Supplier<List<Pipeline>> pipelines) {
    Monitor monitor = new Monitor(settings, pipelines);
    LOG.info("The status page is at {}", monitor.server.url());
    return monitor;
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
    keepOnly(now);
    return now.stream().map(pipeline -> samplers.computeIfAbsent(pipeline, Sampler::new)).toList();
  }

  private synchronized void keepOnly(List<Pipeline> kept) {
    samplers.forEach(
        (pipeline, sampler) -> {
          if (!kept.contains(pipeline)) {
            sampler.close();
          }
        });
    samplers.keySet().retainAll(kept);
  }

  private List<String> problems() {
    return samplers().stream()
        .flatMap(
            one ->
                Stream.concat(
                    one.stoppages().stream(), Health.problems(one.status(), maxLag).stream()))
        .toList();
  }

  private String metrics() {
    return Metrics.scrape(samplers(), problems().isEmpty());
  }

  private ReadOnlyServer.Reply health() {
    List<String> problems = problems();
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    body.put("status", problems.isEmpty() ? "UP" : "DOWN");
    problems.forEach(body.putArray("problems")::add);
    int code = problems.isEmpty() ? HttpURLConnection.HTTP_OK : HttpURLConnection.HTTP_UNAVAILABLE;
    return new ReadOnlyServer.Reply(code, JSON, body.toString());
  }

  private JsonNode status() {
    List<Sampler> sources = samplers();
    Map<String, Long> heldLogBytes = new HashMap<>();
    sources.forEach(
        source -> source.heldLogBytes().ifPresent(bytes -> heldLogBytes.put(source.name(), bytes)));
    ObjectNode report =
        StatusReport.json(sources.stream().map(Sampler::status).toList(), heldLogBytes);
    problems().forEach(report.putArray("problems")::add);
    for (int i = 0; i < sources.size(); i++) {
      ObjectNode source = (ObjectNode) report.get("sources").get(i);
      sources.get(i).metrics().failures().forEach(source.putArray("failures")::add);
      ArrayNode history = source.putArray("lag_history");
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
