package io.combline.benchmarks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Collects the seconds of some kinds of work at a usual size and at ten times that. */
final class TwoSizes {
  /** Does the work once, at one size. */
  interface Round {
    void run(long size, Times times) throws Exception;
  }

  /** Takes the seconds of one piece of work. */
  interface Times {
    void add(String work, double seconds);
  }

  private TwoSizes() {}

  /**
   * Reports the medians of each piece of work.
   *
   * @param large the larger size, before it is scaled
   * @param unit what a size counts, such as "rows"
   */
  static void compare(Rig rig, Report report, long large, String unit, Round round)
      throws Exception {
    long small = Math.max(1, rig.effort().scaled(large / 10));
    Map<String, Map<Long, List<Double>>> seconds = new LinkedHashMap<>();
    for (long size : List.of(small, 10 * small)) {
      round.run(
          size,
          (work, taken) -> {
            System.err.printf("%s, %,d %s: %.1f s%n", work, size, unit, taken);
            seconds
                .computeIfAbsent(work, unused -> new TreeMap<>())
                .computeIfAbsent(size, unused -> new ArrayList<>())
                .add(taken);
          });
    }
    seconds.forEach(
        (work, bySize) -> {
          List<Double> medians = bySize.values().stream().map(Race::median).toList();
          report.fact(
              "%s, %,d and %,d %s".formatted(work, small, 10 * small, unit),
              Growth.times(medians.get(0), medians.get(1)));
        });
  }
}
