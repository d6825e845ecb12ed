package io.combline.hive.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.util.Clock;
import io.combline.hive.views.LiveView;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CutClockTest {
  private static final long WAIT = CutClock.WAIT.toNanos();

  private long now;
  private final Clock time =
      new Clock() {
        @Override
        public long millis() {
          return 0;
        }

        @Override
        public long nanos() {
          return now;
        }
      };
  private final CutClock clock = new CutClock(time, nanos -> now += Math.max(0, nanos));

  @Test
  void waitsOnlyForWhatIsLeftSinceTheCutPassedTheSeqno() {
    clock.saw(10);
    now = WAIT / 4;
    clock.saw(20);
    clock.awaitVisible(7);
    assertThat(now).isEqualTo(WAIT);
    assertThat(clock.hasBeenVisibleFor(10)).isTrue();
    assertThat(clock.hasBeenVisibleFor(11)).isFalse();
    clock.awaitVisible(11);
    assertThat(now).isEqualTo(WAIT + WAIT / 4);
    assertThat(clock.hasBeenVisibleFor(21)).isFalse();
  }

  @Test
  void cutThatWentBackCountsAsJustMoved() {
    clock.saw(10);
    now = WAIT;
    clock.saw(5);
    assertThat(clock.hasBeenVisibleFor(5)).isFalse();
  }

  @Test
  void supersededDefinitionIsListedForOneWaitAndOnlyWithItsSuccessor() {
    SupersededViews superseded = new SupersededViews(time);
    superseded.add(view("old"), view("new"));
    assertThat(superseded.stillRight(Set.of("other"))).isEmpty();
    superseded.add(view("old"), view("new"));
    now = WAIT;
    assertThat(superseded.stillRight(Set.of("new"))).containsExactly("old");
    now++;
    assertThat(superseded.stillRight(Set.of("new"))).isEmpty();
  }

  private static LiveView view(String fingerprint) {
    return new LiveView(null, 1, null, true, null, null, fingerprint);
  }
}
