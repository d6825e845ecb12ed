package io.combline.workflows.state;

import io.combline.core.Alias;
import io.combline.core.Renames;
import io.combline.core.Table;
import io.combline.core.TableName;
import io.combline.hive.HiveNames;
import io.combline.workflows.Setup;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the draft's tables their names in Hive, after the user's renames. */
public final class Naming {
  private static final Logger LOG = LoggerFactory.getLogger(Naming.class);

  private final String source;
  private final Renames renames;
  private final Draft draft;

  /** Tables as they were when their names turned out to be someone else's. */
  private final List<Table> refused = new ArrayList<>();

  Naming(Setup setup, Draft draft) {
    this.source = setup.name();
    this.renames = setup.renames();
    this.draft = draft;
  }

  Alias assign(long tableId, TableName name, List<String> columns) {
    return HiveNames.assign(source, renames.apply(name), columns, others(tableId));
  }

  Alias move(long tableId, Alias old, TableName name) {
    return HiveNames.renamed(source, old, renames.apply(name), others(tableId));
  }

  /** The name under which a dropped table's last state is read. */
  Alias dropped(Alias live) {
    return HiveNames.dropped(
        live,
        draft.dropped().stream()
            .flatMap(kept -> Stream.ofNullable(kept.table().alias()))
            .map(HiveNames::qualified)
            .collect(Collectors.toSet()));
  }

  /** Moves the views whose rule in the config has changed, and no others. */
  public void followRenames() {
    for (Table table : draft.sourceTables()) {
      Alias alias = table.alias();
      if (alias != null && !inPlace(table)) {
        draft.put(table.withAlias(move(table.id(), alias, table.name())));
      }
    }
  }

  /** Gives a table another name, unless it has got one since Hive refused this one. */
  public void giveWay(Table published) {
    String taken = HiveNames.qualified(Objects.requireNonNull(published.alias()));
    refused.add(published);
    for (Table table : draft.table(published.id()).stream().toList()) {
      Alias alias = table.alias();
      if (alias != null && HiveNames.qualified(alias).equals(taken)) {
        Alias moved = move(table.id(), alias, table.name());
        draft.put(table.withAlias(moved));
        LOG.warn(
            "{}: Hive has a table {} that is not ours, so {} is published as {}.",
            source,
            taken,
            table.name(),
            HiveNames.qualified(moved));
      }
    }
  }

  private boolean inPlace(Table table) {
    Alias alias = table.alias();
    return alias != null && HiveNames.standsFor(source, alias, renames.apply(table.name()));
  }

  /** A view that is about to move has no claim to its present name. */
  private List<Table> others(long tableId) {
    return Stream.concat(
            draft.sourceTables().stream().filter(other -> other.id() != tableId), refused.stream())
        .map(
            other ->
                other
                    .withAlias(inPlace(other) ? other.alias() : null)
                    .withName(renames.apply(other.name())))
        .toList();
  }
}
