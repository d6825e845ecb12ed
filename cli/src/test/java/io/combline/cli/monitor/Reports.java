package io.combline.cli.monitor;

import io.combline.cli.output.SourceReport;
import io.combline.core.model.Recopies;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.TargetMark;
import io.combline.core.model.TargetProgress;
import io.combline.engine.context.Policy;
import io.combline.engine.status.Status;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Makes the reports of a source with one target, which is up to date. */
final class Reports {
  private Reports() {}

  static Status.Row current(int id) {
    return new Status.Row(
        id,
        new TableName("shop", "t" + id),
        null,
        Table.State.CURRENT,
        null,
        0,
        System.currentTimeMillis(),
        null);
  }

  static Status.Row stale(int id, long completeThroughMillis, Recopies recopies) {
    return new Status.Row(
        id,
        new TableName("shop", "t" + id),
        null,
        Table.State.STALE,
        "a cause",
        0,
        completeThroughMillis,
        recopies);
  }

  static SourceReport of(List<Status.Row> tables) {
    return of(tables, System.currentTimeMillis());
  }

  static SourceReport of(List<Status.Row> tables, long completeThroughMillis) {
    long now = System.currentTimeMillis();
    TargetMark mark = new TargetMark(TargetProgress.none(1), now, 0, null, false);
    Status status =
        new Status(
            "main",
            Optional.empty(),
            "binlog.000001:4",
            1,
            completeThroughMillis,
            tables,
            Map.of(),
            Map.of("dwh", mark),
            List.of(),
            true,
            Optional.empty());
    Policy policy =
        new Policy(
            new Policy.Blocks(Duration.ofSeconds(10), 10_000),
            null,
            null,
            Duration.ZERO,
            Policy.Retention.FOREVER);
    return new SourceReport(
        status,
        Optional.empty(),
        policy,
        Optional.of("pid 1 on etl1"),
        Optional.empty(),
        Map.of(),
        OptionalLong.of(1));
  }
}
