package io.combline.engine.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Position;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Renames;
import io.combline.core.model.SnapshotQuery;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.ViewState;
import io.combline.core.spi.Progress;
import io.combline.core.spi.Source;
import io.combline.core.spi.SourceStorage;
import io.combline.engine.capture.LogCapture;
import io.combline.engine.context.LayoutRules;
import io.combline.engine.context.Policy;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.TaskContext;
import io.combline.engine.state.TransactionsTable;
import io.combline.engine.task.SourceMetrics;
import io.combline.engine.task.ThreadScheduler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CopyCoordinatorTest {
  private final List<String> calls = new ArrayList<>();

  /** Makes a fake that notes its calls, and that lists no tables. */
  private <T> T recording(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, args) -> {
              calls.add(method.getName());
              return method.getReturnType() == List.class ? List.of() : null;
            }));
  }

  @Test
  void waitingTablesThatTheSourceLacksCostOneListingInAll() {
    Policy.Copying noConnections = new Policy.Copying(0, Optional.empty(), 0, Optional.empty());
    SourceContext context =
        new SourceContext(
            "main",
            recording(Source.class),
            "",
            Renames.NONE,
            null,
            null,
            LayoutRules.NONE,
            recording(SourceStorage.class),
            Optional.empty(),
            null,
            List.of(),
            new Policy(null, noConnections, null, Duration.ZERO, Policy.Retention.FOREVER),
            Progress.NONE,
            new SourceMetrics(),
            ThreadScheduler.INSTANCE);
    TaskContext tasks =
        TaskContext.of(
            context, TransactionsTable.firstState("main", Position.NONE, ViewState.PUBLISHED));
    for (int id = 1; id <= 100; id++) {
      tasks
          .pending()
          .put(
              Table.unknown(id, new TableName(SnapshotQuery.SCHEMA, "q" + id))
                  .withPublishedName(new PublishedName("main_snapshots", "q" + id, Map.of())));
    }
    CopyCoordinator copies =
        new CopyCoordinator(
            tasks,
            new LogCapture(context, tasks.pending(), tasks.edits()),
            new TableSizes(context.source(), context.clock()));

    copies.advance(true);
    copies.advance(true);

    assertThat(calls).containsOnlyOnce("tables");
    assertThat(copies.isDoneForSync()).isFalse();
  }
}
