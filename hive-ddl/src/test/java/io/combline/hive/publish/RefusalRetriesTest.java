package io.combline.hive.publish;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Of 2,020 items, all but the first 20 were refused before. */
class RefusalRetriesTest {
  private final List<Integer> tried = new ArrayList<>();

  @Test
  void lastingRefusalsAreRetriedAFewAtATime() {
    assertThat(run(item -> true)).hasSize(2020);
    assertThat(tried).hasSize(20 + RefusalRetries.RETRIES).contains(0, 19);
  }

  @Test
  void allAreRetriedOnceTheCauseIsGone() {
    assertThat(run(item -> item == 77)).containsExactly(Map.entry(77, "again"));
    assertThat(tried).hasSize(2020);
  }

  private Map<Integer, String> run(IntPredicate refused) {
    return RefusalRetries.run(
        IntStream.range(0, 2020).boxed().toList(),
        item -> Optional.of("before").filter(unused -> item >= 20),
        some -> {
          tried.addAll(some);
          return some.stream().filter(refused::test).collect(toMap(item -> item, item -> "again"));
        });
  }
}
