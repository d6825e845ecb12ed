package io.combline.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.StoredRow;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The reduced changes must do to a table what its lines do, also when they are spilled. */
class ReducerTest {
  private final Random random = new Random(11);

  private String[] row(String id) {
    return new String[] {id, value(), value(), value()};
  }

  private String value() {
    return random.nextInt(3) == 0 ? null : "é" + random.nextInt(2);
  }

  private static void apply(StoredRow line, Map<String, List<String>> table) {
    String id = line.values()[0];
    switch (line.op()) {
      case 'I' -> table.put(id, Arrays.asList(line.values()));
      case 'D' -> table.remove(id);
      default ->
          table.compute(
              id,
              (unused, old) ->
                  IntStream.range(0, 4)
                      .mapToObj(i -> line.set()[i] ? line.values()[i] : old.get(i))
                      .toList());
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 5000, Long.MAX_VALUE})
  void withAKey(long memory) {
    Map<String, List<String>> start = new HashMap<>();
    IntStream.range(0, 200).forEach(id -> start.put("" + 2 * id, Arrays.asList(row("" + 2 * id))));
    Map<String, List<String>> expected = new HashMap<>(start);
    Map<String, List<String>> actual = new HashMap<>(start);
    Set<String> seen = new HashSet<>();
    try (Reducer reducer = new Reducer(Tables.of(1), memory)) {
      for (int seqno = 1; seqno < 1500; seqno++) {
        String id = "" + random.nextInt(400);
        char op = !expected.containsKey(id) ? 'I' : random.nextInt(3) == 0 ? 'D' : 'U';
        boolean[] set =
            op == 'U'
                ? new boolean[] {
                  true, random.nextBoolean(), random.nextBoolean(), random.nextBoolean()
                }
                : new boolean[0];
        StoredRow line = new StoredRow(op, seqno, set, row(id));
        apply(line, expected);
        reducer.add(line);
      }
      reducer.drain(
          change -> {
            String id = change.key().get(0);
            assertThat(seen.add(id)).as("one change for %s", id).isTrue();
            assertThat(change.count()).isEqualTo(start.containsKey(id) ? 1 : 0);
            apply(change.row(), actual);
          });
    }
    assertThat(actual).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, Long.MAX_VALUE})
  void aMultiset(long memory) {
    Map<List<String>, Long> gone = new HashMap<>();
    Map<List<String>, Long> reduced = new HashMap<>();
    try (Reducer reducer = new Reducer(Tables.of(), memory)) {
      for (int seqno = 1; seqno < 500; seqno++) {
        StoredRow line =
            new StoredRow(random.nextBoolean() ? 'I' : 'D', seqno, new boolean[0], row(value()));
        gone.merge(Arrays.asList(line.values()), line.op() == 'D' ? 1L : -1L, Long::sum);
        reducer.add(line);
      }
      reducer.drain(change -> assertThat(reduced.put(change.key(), change.count())).isNull());
    }
    assertThat(reduced).isEqualTo(gone);
  }
}
