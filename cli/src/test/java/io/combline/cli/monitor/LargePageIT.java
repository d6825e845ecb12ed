package io.combline.cli.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.cli.Browser;
import io.combline.cli.config.Config;
import io.combline.cli.output.SourceReport;
import io.combline.cli.output.StatusReport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class LargePageIT {
  @TempDir Path folder;

  @Test
  void twoThousandTablesShowTheStaleOnesFirstAndCanBeFiltered() throws Exception {
    SourceReport report =
        Reports.of(
            IntStream.rangeClosed(1, 2000)
                .mapToObj(id -> id > 1950 ? Reports.stale(id, 1, null) : Reports.current(id))
                .toList());
    ObjectNode status = StatusReport.json(List.of(report));
    status.putArray("problems");
    Health.warnings(report).forEach(status.putArray("warnings")::add);
    ((ObjectNode) status.at("/sources/0")).putArray("lag_history");
    Config.Monitoring settings =
        new Config.Monitoring(true, "127.0.0.1", Optional.of(0), Duration.ZERO);
    try (ReadOnlyServer server = new ReadOnlyServer(settings, Monitor.page(() -> status))) {
      assertThat(Browser.render(server.url(), folder))
          .containsSubsequence("and 40 more", "100 of 2,000", ">shop.t2000<", ">shop.t1<")
          .doesNotContain(">shop.t51<");
      assertThat(Browser.render(server.url() + "?filter=T1234+current", folder))
          .contains("1 of 1<", ">shop.t1234<")
          .doesNotContain(">shop.t1<");
    }
  }
}
