package io.combline.engine.state;

import io.combline.core.model.NameClaims;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Renames;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.engine.context.SourceContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the tables of the pending commit their published names, after the user's renames. */
public final class NameAssigner {
  private static final Logger LOG = LoggerFactory.getLogger(NameAssigner.class);

  private final String source;
  private final Renames renames;
  private final PendingCommit pending;
  private final TableWatch watch;

  /** These are all tables' claims, and the names that turned out to be someone else's in Hive. */
  private final NameClaims claims = new NameClaims();

  private final Map<Long, NameClaims.Claim> claimsByTable = new HashMap<>();

  NameAssigner(SourceContext context, PendingCommit pending) {
    this.source = context.name();
    this.renames = context.renames();
    this.pending = pending;
    this.watch = pending.watchTables();
  }

  PublishedName assign(long tableId, TableName name, List<String> columns) {
    return amongOthers(
        tableId, () -> NameRule.assign(source, renames.apply(name), columns, claims));
  }

  PublishedName move(long tableId, PublishedName old, TableName name) {
    return amongOthers(tableId, () -> NameRule.renamed(source, old, renames.apply(name), claims));
  }

  /** Applies a naming rule while {@link #claims} holds the claims of all other tables. */
  private PublishedName amongOthers(long tableId, Supplier<PublishedName> rule) {
    watch.takeChanged().forEach(this::updateClaim);
    withdrawClaim(tableId);
    PublishedName name = rule.get();
    updateClaim(tableId);
    return name;
  }

  private void updateClaim(long tableId) {
    withdrawClaim(tableId);
    Table table = pending.table(tableId).orElse(null);
    if (table != null) {
      NameClaims.Claim claim = claimOf(table);
      claimsByTable.put(tableId, claim);
      claims.add(claim);
    }
  }

  private void withdrawClaim(long tableId) {
    NameClaims.Claim claim = claimsByTable.remove(tableId);
    if (claim != null) {
      claims.remove(claim);
    }
  }

  /** A view that is about to move has no claim to its present name. */
  private NameClaims.Claim claimOf(Table table) {
    return new NameClaims.Claim(
        table.id(), renames.apply(table.name()), isInPlace(table) ? table.publishedName() : null);
  }

  /** Returns the name of the view that shows a dropped table's last state. */
  PublishedName dropped(PublishedName live) {
    return NameRule.dropped(live, pending::hasDroppedView);
  }

  /** Moves the views whose rule in the config has changed, and no others. */
  public void applyRenames() {
    for (Table table : pending.sourceTables()) {
      PublishedName name = table.publishedName();
      if (name != null && !isInPlace(table)) {
        pending.put(table.withPublishedName(move(table.id(), name, table.name())));
      }
    }
  }

  /** Gives a table another name, unless it has got one since Hive refused this one. */
  public void renameOnConflict(Table refused) {
    String taken = Objects.requireNonNull(refused.publishedName()).dotted();
    pending.requireOwnerThread();
    claims.addForGood(claimOf(refused));
    for (Table table : pending.table(refused.id()).stream().toList()) {
      PublishedName name = table.publishedName();
      if (name != null && name.dotted().equals(taken)) {
        PublishedName moved = move(table.id(), name, table.name());
        pending.put(table.withPublishedName(moved));
        LOG.warn(
            "{}: Hive already has a table {} that Combline did not create, so {} is published as {}.",
            source,
            taken,
            table.name(),
            moved.dotted());
      }
    }
  }

  private boolean isInPlace(Table table) {
    PublishedName name = table.publishedName();
    return name != null && NameRule.standsFor(source, name, renames.apply(table.name()));
  }
}
