package io.combline.cli.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.combline.engine.task.SourceMetrics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** The package's alert rules and dashboard ask only for metrics and labels that are served. */
class PackagedQueriesTest {
  private static final Path DIST = Path.of("../dist");
  private static final List<String> ADDED_BY_PROMETHEUS = List.of("job", "instance");
  private static final String SCRAPE =
      Metrics.scrape(
          List.of(
              new Sampler.Sample(
                  Reports.of(List.of(Reports.current(1))),
                  new SourceMetrics(),
                  true,
                  Optional.of(Duration.ZERO))),
          true);

  static Stream<String> queries() throws IOException {
    ObjectMapper json = new ObjectMapper();
    JsonNode rules =
        json.valueToTree(
            new Load(LoadSettings.builder().build())
                .loadFromString(Files.readString(DIST.resolve("prometheus-alerts.yml"))));
    JsonNode dashboard = json.readTree(DIST.resolve("grafana-dashboard.json").toFile());
    return Stream.of(
            rules.findValuesAsText("expr"),
            dashboard.findValuesAsText("expr"),
            List.of(dashboard.at("/templating/list/1/query").asText()))
        .peek(found -> assertThat(found).isNotEmpty())
        .flatMap(List::stream);
  }

  private static Stream<MatchResult> all(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results();
  }

  @ParameterizedTest
  @MethodSource("queries")
  void aQueryNamesWhatIsServed(String query) {
    List<String> metrics = all("\\b(combline|jvm)_\\w+", query).map(MatchResult::group).toList();
    assertThat(metrics).isNotEmpty();
    List<String> grouped =
        all("by \\((.*?)\\)", query)
            .flatMap(labels -> Stream.of(labels.group(1).split(", ")))
            .filter(label -> !ADDED_BY_PROMETHEUS.contains(label))
            .toList();
    for (String metric : metrics) {
      List<String> series = SCRAPE.lines().filter(line -> line.matches(metric + "[{ ].*")).toList();
      assertThat(series).as(metric).isNotEmpty();
      grouped.forEach(label -> assertThat(series).allMatch(line -> line.contains(label + "=\"")));
      all(metric + "\\{[^}]*?(\\w+=\"\\w+\")", query)
          .forEach(
              selector -> assertThat(series).anyMatch(line -> line.contains(selector.group(1))));
    }
  }
}
