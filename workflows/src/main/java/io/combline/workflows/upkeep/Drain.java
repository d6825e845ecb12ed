package io.combline.workflows.upkeep;

import io.combline.core.model.Request;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.workflows.Loop;
import io.combline.workflows.Workbench;
import io.combline.workflows.commit.Commits;
import io.combline.workflows.delivery.Couriers;
import io.combline.workflows.state.Draft;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Without Hive nothing can merge, so a table's files are retired instead, once every target has
 * loaded it. Clean-up keeps the staged lines for the targets that still need them.
 */
public final class Drain implements Upkeep {
  private final Workbench bench;
  private final Draft draft;
  private final Commits commits;
  private final Couriers couriers;

  public Drain(Workbench bench, Commits commits, Couriers couriers) {
    this.bench = bench;
    this.draft = bench.draft();
    this.commits = commits;
    this.couriers = couriers;
  }

  @Override
  public Map<String, Loop.Job> timers() {
    return Map.of("drain-timer", () -> drain(this::due, true));
  }

  @Override
  public void afterSync(boolean timed) throws InterruptedException {
    drain(this::due, true);
  }

  @Override
  public List<String> merge(Request request) throws InterruptedException {
    return drain(
        table -> request.covers(table.id()) && (request.kind() == Request.Kind.MERGE || due(table)),
        true);
  }

  @Override
  public List<String> purge(Request request) throws InterruptedException {
    return drain(table -> request.covers(table.id()), false);
  }

  @Override
  public void cancel() {}

  private boolean due(Table table) {
    return bench.setup().policy().merging().due(served(table));
  }

  /**
   * @param patient whether to wait for the targets that are within their {@code keep}
   */
  private List<String> drain(Predicate<Table> chosen, boolean patient) throws InterruptedException {
    List<Table> tables =
        bench.loop().call(draft::tables).stream()
            // No target has a shadow table until it takes its real name.
            .filter(table -> table.served() != null && table.publishedName() != null)
            .filter(
                table -> !served(table).segments().isEmpty() || served(table).versions().size() > 1)
            .filter(chosen)
            .filter(table -> !patient || !couriers.awaitedByAny(table.id(), served(table)))
            .toList();
    if (tables.isEmpty()) {
      return List.of();
    }
    List<String> lines =
        bench.loop().call(() -> tables.stream().flatMap(table -> drain(table).stream()).toList());
    commits.awaitPublished();
    return lines;
  }

  /** Empty if the table has been altered or replaced since it was chosen. */
  private Optional<String> drain(Table chosen) {
    Optional<Table> table =
        draft
            .table(chosen.id())
            .filter(
                now ->
                    now.served() != null
                        && served(now).newest().number() == served(chosen).newest().number())
            // The open block's lines of an older version would have nowhere to go.
            .filter(
                now ->
                    draft.block().files().stream()
                        .noneMatch(
                            file ->
                                file.tableId() == now.id()
                                    && file.version() < served(now).newest().number()));
    table.ifPresent(now -> draft.put(now.withServed(served(now).drained(draft.sealed().commit()))));
    return table.map(
        now ->
            "Let go of %,d staged lines of %s".formatted(served(now).unmergedLines(), now.label()));
  }

  private static TableFileSet served(Table table) {
    return Objects.requireNonNull(table.served());
  }
}
