package io.combline.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RaceTest {
  @Test
  void comparesRunWithRun() {
    List<Double> ours = List.of(2.0, 4.0, 1.0);
    List<Double> theirs = List.of(10.0, 12.0, 9.0);

    assertThat(new Race("Copy", "a peer", ours, theirs).row())
        .isEqualTo("| Copy | 2.0 s | a peer | 10.0 s | **5.00** (3.00–9.00) |");
  }
}
