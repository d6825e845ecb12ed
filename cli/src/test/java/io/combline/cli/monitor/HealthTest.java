package io.combline.cli.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.cli.output.SourceReport;
import io.combline.core.model.Recopies;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealthTest {
  private static final Duration DEFAULT_MAX_LAG = Duration.ofMinutes(5);

  private static long ago(Integer seconds) {
    return seconds == null ? 0 : System.currentTimeMillis() - 1000L * seconds;
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "stale for a moment,                    20,     ,    ,     , true",
    "stale for too long,                    320,    ,    ,     , false",
    "at the end of the longest pause,       320,    ,   9,  330, true",
    "in the copy after that pause,          340,    ,  10,   20, true",
    "still stale long after that pause,     620,    ,  10,  300, false",
    "last copied days ago,                  320,    ,   9, 9999, false",
    "an old snapshot that was well until now, 3000, 20, ,     , true",
    "a new table whose first copy restarts,    ,  20,    ,     , true",
    "a table that was never seen to be well,   ,    ,    ,     , false"
  })
  void aStaleTableFailsTheCheckOnlyWhenItsCopyIsOverdue(
      String what, Integer lag, Integer seenWell, Integer inARow, Integer copied, boolean healthy) {
    Recopies recopies =
        inARow == null ? null : new Recopies(inARow, inARow, "a cause", ago(copied), 0);
    SourceReport report = Reports.of(List.of(Reports.stale(1, ago(lag), recopies)));
    assertThat(Health.problems(report, DEFAULT_MAX_LAG, row -> ago(seenWell)))
        .hasSize(healthy ? 0 : 1);
    assertThat(Health.warnings(report)).containsExactly("main: shop.t1 is stale: a cause");
  }

  @ParameterizedTest
  @CsvSource({"15, 0, 0", "50, 1, 0", "310, 1, 1"})
  void anUnusualLagIsAWarningLongBeforeItFailsTheCheck(int lag, int warnings, int problems) {
    SourceReport report = Reports.of(List.of(), ago(lag));
    assertThat(Health.warnings(report))
        .hasSize(warnings)
        .allMatch(line -> line.endsWith("s behind"));
    assertThat(Health.problems(report, DEFAULT_MAX_LAG, row -> 0)).hasSize(problems);
  }
}
