package io.combline.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs the {@link Simulation}. The properties {@code combline.seeds} and {@code combline.seed}
 * choose how many seeds, and the first.
 */
class SimulationTest {
  private static final long FIRST_SEED = Long.getLong("combline.seed", 0);
  private static final long SEEDS = Long.getLong("combline.seeds", 1000);

  @Test
  void keepsItsPromises() {
    Map<Simulation.Scenario, Long> scenarios = new ConcurrentHashMap<>();
    LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS)
        .parallel()
        .forEach(
            seed -> {
              Simulation simulation = new Simulation(seed, Sabotage.NONE);
              simulation
                  .run()
                  .ifPresent(
                      broken -> {
                        throw new AssertionError(
                            "With -Dcombline.seed=" + seed + ": " + broken.getMessage(), broken);
                      });
              simulation
                  .scenarios()
                  .forEach((scenario, count) -> scenarios.merge(scenario, count, Long::sum));
            });

    if (SEEDS >= 1000) {
      assertThat(scenarios)
          .containsOnlyKeys(Simulation.Scenario.values())
          .allSatisfy(
              (scenario, count) -> assertThat(count).as("%s", scenario).isGreaterThan(SEEDS / 50));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "FENCE, Two owners both made commit",
    "LOW_WATERMARK, the current table",
    "GRACE_PERIOD, a query within the grace period"
  })
  void noticesABrokenSafeguard(Sabotage sabotage, String promise) {
    // One broken safeguard breaks several promises, and a run reports only the first.
    boolean noticed =
        LongStream.range(0, 1000)
            .mapToObj(seed -> new Simulation(seed, sabotage).run())
            .anyMatch(
                broken -> broken.filter(found -> found.getMessage().contains(promise)).isPresent());
    assertThat(noticed).as("some run breaks the promise '%s'", promise).isTrue();
  }

  @Test
  void aSeedDecidesTheWholeRun() {
    for (long seed = 0; seed < 20; seed++) {
      assertThat(trace(seed)).isEqualTo(trace(seed)).isNotEqualTo(trace(seed + 1));
    }
  }

  private static List<Object> trace(long seed) {
    Simulation simulation = new Simulation(seed, Sabotage.NONE);
    simulation.run();
    return simulation.trace();
  }
}
