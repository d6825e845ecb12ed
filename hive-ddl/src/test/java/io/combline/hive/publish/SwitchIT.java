package io.combline.hive.publish;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.core.ComblineException;
import io.combline.core.model.SourceState;
import io.combline.hive.Schemas;
import io.combline.hive.TestHive;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.session.HiveSession;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What readers see while views change. */
class SwitchIT {
  private final StoredStates source = new StoredStates();

  @AfterEach
  void close() {
    source.close();
  }

  @Test
  void everyKindOfChangeShowsAtOneInstantThoughTheOwnerDiesTwice() throws Exception {
    long merged = table("merged", "1");
    long altered = table("altered", "2");
    long truncated = table("truncated", "3");
    long remade = source.create(Schemas.of("remade", "*v INT", "x INT", "y TIMESTAMP", "z DATE"));
    source.write(remade, "I|4|1|2020-01-01 00:00:00|2020-01-01");
    long first = table("first", "5");
    long second = table("second", "6");
    long recopied = table("recopied", "7");
    source.publish();
    String everything =
        Stream.of("merged", "altered", "truncated", "remade", "first", "second", "recopied")
            .map(name -> "SELECT '%s' AS t, v FROM %s_shop.`%1$s`".formatted(name, source.source))
            .collect(joining(" UNION ALL "));

    source.write(merged, "D|1", "I|11");
    source.commit();
    source.merge(merged);
    source.alter(altered, Schemas.of("altered", "added STRING #2 =x", "*v BIGINT #1"));
    source.write(altered, "D|\\N|2", "I|y|12");
    source.truncate(truncated);
    source.write(truncated, "I|13");
    source.drop(remade);
    // Hive has no cast between any of these types and the earlier table's.
    long again = source.create(Schemas.of("remade", "*v INT", "x DATE", "y INT", "z BINARY"));
    source.write(again, "I|14");
    source.swap(first, second);
    source.restart(recopied, source.transaction());
    source.write(recopied, "I|17");
    SourceState state = source.commit();

    String switched = source.view(recopied);
    publishAndDie(
        state, () -> TestHive.property(switched, Namespace.FINGERPRINT_MARK).equals("transition"));
    assertThat(source.cut()).isLessThan(state.seqno());
    assertThat(TestHive.rows(everything))
        .containsExactlyInAnyOrder(
            "merged|1",
            "altered|2",
            "truncated|3",
            "remade|4",
            "first|5",
            "second|6",
            "recopied|7");

    String[] after = {
      "merged|11", "altered|12", "truncated|13", "remade|14", "first|6", "second|5", "recopied|17"
    };
    publishAndDie(state, () -> source.cut() == state.seqno());
    assertThat(TestHive.property(switched, Namespace.FINGERPRINT_MARK)).isEqualTo("transition");
    assertThat(TestHive.rows(everything)).containsExactlyInAnyOrder(after);

    source.reconcile();
    assertThat(TestHive.property(switched, Namespace.FINGERPRINT_MARK)).isNotEqualTo("transition");
    assertThat(TestHive.rows(everything)).containsExactlyInAnyOrder(after);
  }

  @Test
  @Tag("long")
  void totalOverTwoTablesNeverChanges() throws IOException {
    long left = table("lhs", "100");
    long right = table("rhs", "0");
    source.publish();
    String total =
        "SELECT sum(v) FROM (SELECT v FROM %s UNION ALL SELECT v FROM %s) both_sides"
            .formatted(source.view(left), source.view(right));
    AtomicBoolean done = new AtomicBoolean();
    List<String> results = new CopyOnWriteArrayList<>();
    CompletableFuture<Void> reader = CompletableFuture.runAsync(() -> repeat(total, results, done));
    try {
      for (int moved = 1; moved <= 8; moved++) {
        if (moved == 6) {
          source.truncate(right);
        }
        source.write(left, "D|" + (101 - moved), "I|" + (100 - moved));
        source.write(right, "D|" + (moved - 1), "I|" + moved);
        source.publish();
        if (moved == 3) {
          source.merge(left);
        }
      }
      // No publish has waited, so every query so far may have failed. Those from now on do not.
      await().atMost(Duration.ofMinutes(2)).until(() -> results.size() > 1);
    } finally {
      done.set(true);
    }
    reader.join();
    assertThat(results).containsOnly("100");
  }

  private static void repeat(String query, List<String> results, AtomicBoolean done) {
    try (HiveSession session = HiveSession.open(TestHive.settings())) {
      do {
        try {
          results.addAll(TestHive.rows(session, query));
        } catch (ComblineException e) {
          assertThat(e).hasMessageContaining("ASSERT_TRUE");
        }
      } while (!done.get());
    }
  }

  private long table(String name, String value) {
    long id = source.create(Schemas.of(name, "*v INT"));
    source.write(id, "I|" + value);
    return id;
  }

  /** Stops a publish in the first of its waits in which the condition holds. */
  private void publishAndDie(SourceState state, BooleanSupplier condition) {
    source.inWaits =
        () -> {
          if (condition.getAsBoolean()) {
            throw new IllegalStateException("died");
          }
        };
    assertThatThrownBy(() -> source.hiveViews.publish(state)).hasMessage("died");
    source.inWaits = () -> {};
    source.restartViews();
  }
}
