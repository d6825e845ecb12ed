package io.combline.engine.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.engine.task.ThreadScheduler;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
  private static final long SECOND = 1_000_000_000;

  @Test
  void spreadsRowsAtItsRateAndSavesUpNoBurst() {
    Throttle throttle = new Throttle(Optional.of(1000L), ThreadScheduler.INSTANCE);
    long afterAPause = System.nanoTime() + 3600 * SECOND;

    List<Long> delays =
        LongStream.range(0, 2020).mapToObj(row -> throttle.delayAt(afterAPause)).toList();

    assertThat(delays).filteredOn(delay -> delay <= 0).hasSize(20);
    assertThat(delays).last().isEqualTo(2 * SECOND);
  }
}
