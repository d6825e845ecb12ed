package io.combline.changes;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.util.Clock;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LoadBudgetTest {
  private Duration now = Duration.ZERO;
  private final LoadBudget budget =
      new LoadBudget(
          new Clock() {
            @Override
            public long millis() {
              return now.toMillis();
            }

            @Override
            public long nanos() {
              return now.toNanos();
            }
          });

  @Test
  void onlyABatchsFirstLoadMayStartAfterAMinute() {
    budget.startBatch(false);
    now = now.plusSeconds(61);
    assertThat(budget.tryStartLoad()).isTrue();
    assertThat(budget.tryStartLoad()).isFalse();

    budget.startBatch(false);
    now = now.plusSeconds(59);
    assertThat(budget.tryStartLoad()).isTrue();
    assertThat(budget.tryStartLoad()).isTrue();
  }

  @Test
  void aFailedTablePausesTenTimesAsLongAsItsTryTook() {
    budget.failed(7, Duration.ofSeconds(3));
    now = now.plusSeconds(29);
    budget.startBatch(false);
    assertThat(budget.isPaused(7)).isTrue();
    assertThat(budget.isPaused(8)).isFalse();

    now = now.plusSeconds(1);
    budget.startBatch(false);
    assertThat(budget.isPaused(7)).isFalse();
  }

  @Test
  void aRetryEndsEveryPause() {
    budget.failed(7, Duration.ofHours(1));
    budget.startBatch(true);
    assertThat(budget.isPaused(7)).isFalse();
  }
}
