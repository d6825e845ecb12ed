package io.combline.engine.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Recopies;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.util.Clock;
import io.combline.engine.context.Policy;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RecopyRulesTest {
  private Duration now = Duration.ofDays(1);
  private Table table =
      Table.unknown(1, new TableName("shop", "orders")).withLastVersion(1).withReason("a gap");

  /** Returns the rules of a process that has just started, and knows only the stored table. */
  private RecopyRules restart() {
    return new RecopyRules(
        new Policy.Copying(1, Optional.empty(), Long.MAX_VALUE, Optional.empty()),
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
  }

  private long secondsUntilDue(RecopyRules rules) {
    long seconds = 0;
    for (; !rules.backoffElapsed(table, now.toNanos()); seconds++) {
      now = now.plusSeconds(1);
    }
    return seconds;
  }

  /** Has a new process copy the table, and returns how many seconds it waited first. */
  private long copy(Duration takes) {
    RecopyRules rules = restart();
    long seconds = secondsUntilDue(rules);
    table = rules.withStartRecorded(table);
    now = now.plus(takes);
    table = rules.withEndRecorded(table);
    return seconds;
  }

  @Test
  void thePauseDoublesAcrossRestartsHoweverLongACopyTakes() {
    assertThat(Stream.generate(() -> copy(Duration.ofHours(1))).limit(10).toList())
        .containsExactly(2L, 4L, 8L, 16L, 32L, 64L, 128L, 256L, 300L, 300L);
    assertThat(table.recopies().count()).isEqualTo(10);
  }

  @Test
  void thePauseRunsFromTheLastCopyAndAQuietTimeShortensTheNext() {
    table = table.withRecopies(new Recopies(20, 20, "a gap", 1, now.toMillis()));
    now = now.plusMinutes(4);
    assertThat(copy(Duration.ZERO)).isEqualTo(60);
    now = now.plusMinutes(6);
    assertThat(copy(Duration.ZERO)).isEqualTo(2);
    now = now.plusMinutes(11);
    assertThat(copy(Duration.ZERO)).isEqualTo(2);
    assertThat(copy(Duration.ZERO)).isEqualTo(4);
  }

  @Test
  void aTimeFromAClockThatWasAheadDelaysNoCopy() {
    table = table.withRecopies(new Recopies(1, 1, "a gap", 1, now.plusDays(1).toMillis()));
    assertThat(copy(Duration.ZERO)).isEqualTo(4);
  }

  @Test
  void triesThatFailBeforeACopyBeginsBackOffToo() {
    RecopyRules rules = restart();
    for (long pause = 2; pause <= 16; pause *= 2) {
      assertThat(secondsUntilDue(rules)).isEqualTo(pause);
      rules.started(table, now.toNanos(), 0);
    }
  }

  @Test
  void aFirstCopyIsNotRecorded() {
    table = table.withLastVersion(0);
    copy(Duration.ZERO);
    assertThat(table.recopies()).isNull();
  }
}
