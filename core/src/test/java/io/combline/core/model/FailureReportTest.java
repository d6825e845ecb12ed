package io.combline.core.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class FailureReportTest {
  private static final JobFailure READ = new JobFailure("read", JobFailure.Kind.OUTAGE, "down");
  private static final JobFailure APPLY = new JobFailure("apply", JobFailure.Kind.OUTAGE, "down");
  private static final FailureReport FIRST =
      FailureReport.of(List.of(READ), Optional.empty(), 1000);

  @Test
  void eachJobKeepsTheTimeAtWhichItBeganToFail() {
    FailureReport next = FailureReport.of(List.of(APPLY, READ), Optional.of(FIRST), 5000);
    assertThat(next.sinceMillis(READ)).isEqualTo(1000);
    assertThat(next.sinceMillis(APPLY)).isEqualTo(5000);
  }

  @Test
  void aJobThatFailsAgainLaterStartsAnew() {
    assertThat(
            FailureReport.of(List.of(READ), Optional.of(FIRST.asEnded()), 5000).sinceMillis(READ))
        .isEqualTo(5000);
    assertThat(FailureReport.of(List.of(READ), Optional.of(FIRST), 90_000).sinceMillis(READ))
        .isEqualTo(90_000);
  }
}
