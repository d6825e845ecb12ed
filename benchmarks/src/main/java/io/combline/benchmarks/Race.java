package io.combline.benchmarks;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** The seconds that Combline and a peer took for the same work, run by run. */
record Race(String work, String peer, List<Double> ours, List<Double> theirs) {
  /** How many times as fast as the peer Combline was in each run. */
  List<Double> ratios() {
    return IntStream.range(0, ours.size())
        .mapToObj(run -> theirs.get(run) / ours.get(run))
        .toList();
  }

  double ratio() {
    return median(ratios());
  }

  static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  String row() {
    return "| %s | %.1f s | %s | %.1f s | **%.2f** (%.2f–%.2f) |"
        .formatted(
            work,
            median(ours),
            peer,
            median(theirs),
            ratio(),
            Collections.min(ratios()),
            Collections.max(ratios()));
  }
}
