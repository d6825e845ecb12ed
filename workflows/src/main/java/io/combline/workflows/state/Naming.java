package io.combline.workflows.state;

import io.combline.core.model.NameClaims;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Renames;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.hive.sql.HiveQl;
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

  PublishedName assign(long tableId, TableName name, List<String> columns) {
    return NameRule.assign(source, renames.apply(name), columns, NameClaims.of(others(tableId)));
  }

  PublishedName move(long tableId, PublishedName old, TableName name) {
    return NameRule.renamed(source, old, renames.apply(name), NameClaims.of(others(tableId)));
  }

  /** The name under which a dropped table's last state is read. */
  PublishedName dropped(PublishedName live) {
    return NameRule.dropped(
        live,
        draft.dropped().stream()
                .flatMap(kept -> Stream.ofNullable(kept.table().publishedName()))
                .map(PublishedName::dotted)
                .collect(Collectors.toSet())
            ::contains);
  }

  /** Moves the views whose rule in the config has changed, and no others. */
  public void followRenames() {
    for (Table table : draft.sourceTables()) {
      PublishedName publishedName = table.publishedName();
      if (publishedName != null && !inPlace(table)) {
        draft.put(table.withPublishedName(move(table.id(), publishedName, table.name())));
      }
    }
  }

  /** Gives a table another name, unless it has got one since Hive refused this one. */
  public void giveWay(Table published) {
    String taken = HiveQl.qualified(Objects.requireNonNull(published.publishedName()));
    refused.add(published);
    for (Table table : draft.table(published.id()).stream().toList()) {
      PublishedName publishedName = table.publishedName();
      if (publishedName != null && HiveQl.qualified(publishedName).equals(taken)) {
        PublishedName moved = move(table.id(), publishedName, table.name());
        draft.put(table.withPublishedName(moved));
        LOG.warn(
            "{}: Hive has a table {} that is not ours, so {} is published as {}.",
            source,
            taken,
            table.name(),
            HiveQl.qualified(moved));
      }
    }
  }

  private boolean inPlace(Table table) {
    PublishedName publishedName = table.publishedName();
    return publishedName != null
        && NameRule.standsFor(source, publishedName, renames.apply(table.name()));
  }

  /** A view that is about to move has no claim to its present name. */
  private List<Table> others(long tableId) {
    return Stream.concat(
            draft.sourceTables().stream().filter(other -> other.id() != tableId), refused.stream())
        .map(
            other ->
                other
                    .withPublishedName(inPlace(other) ? other.publishedName() : null)
                    .withName(renames.apply(other.name())))
        .toList();
  }
}
