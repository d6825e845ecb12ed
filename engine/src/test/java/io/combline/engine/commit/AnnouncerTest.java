package io.combline.engine.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.ComblineException;
import io.combline.core.model.Position;
import io.combline.core.model.SourceState;
import io.combline.core.model.ViewState;
import io.combline.core.spi.Views;
import io.combline.engine.state.TransactionsTable;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnnouncerTest {
  private final List<Object> announced = new ArrayList<>();
  private boolean hiveIsDown;

  private final Views views =
      (Views)
          Proxy.newProxyInstance(
              Views.class.getClassLoader(),
              new Class<?>[] {Views.class},
              (proxy, method, args) -> {
                if (hiveIsDown) {
                  throw ComblineException.outside("Hive is down.", null);
                }
                return announced.add(args[1]);
              });

  @Test
  void aRepetitionThatFailsIsMadeAtTheNextTry() {
    SourceState state = TransactionsTable.firstState("main", Position.NONE, ViewState.PUBLISHED);
    Announcer announcer = new Announcer(views);
    announcer.announceIfDue(state, 60_000);

    announcer.repeat();
    hiveIsDown = true;
    assertThatThrownBy(() -> announcer.announceIfDue(state, 61_000)).hasMessage("Hive is down.");
    hiveIsDown = false;
    announcer.announceIfDue(state, 62_000);
    announcer.announceIfDue(state, 63_000);

    assertThat(announced).containsExactly(60_000L, 62_000L);
  }
}
