package io.combline.engine.state;

import io.combline.core.model.DroppedTable;
import io.combline.core.model.Folder;
import io.combline.core.model.Position;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.ViewState;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.TableFiles;
import io.combline.engine.context.SourceContext;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which state a new owner goes on from. */
public final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

  /**
   * Folders take their ids from commit numbers. Lost commits may have used numbers that we cannot
   * see, so this many are skipped.
   */
  private static final long SKIPPED_COMMITS = 1000;

  private Recovery() {}

  /**
   * Returns the newest state, adapted to lost commits and to a config that has gained or lost Hive.
   * The owner's first commit stores those changes.
   *
   * @param accepting whether the user allows a first start to take over another installation's
   *     place
   */
  public static SourceState stateToGoOnFrom(
      SourceContext context, CommitLog.Head head, boolean accepting) {
    ViewState views = context.queryEngine().isPresent() ? ViewState.PUBLISHED : ViewState.NONE;
    SourceState state =
        head.state()
            .orElseGet(() -> TransactionsTable.firstState(context.name(), Position.NONE, views));
    if (head.damage().isPresent()) {
      LOG.error("{}: {}. Every table will be copied again.", context.name(), head.damage().get());
      return withViewsAsConfigured(
          context, withoutLostCommits(context, state, head.commit(), head.damage().get()));
    }
    if (head.state().isPresent()) {
      return withViewsAsConfigured(context, state);
    }
    // A first start must not take over another installation's replication slot.
    if (!accepting) {
      context.source().requireUnused();
    }
    return edited(context, state, pending -> pending.server(context.source().identity()));
  }

  private static SourceState edited(
      SourceContext context, SourceState state, Consumer<PendingCommit> edits) {
    PendingCommit pending = PendingCommit.forOneThread(state, context.storage());
    edits.accept(pending);
    return pending
        .current()
        .asOf(state.identity(), state.commit(), state.position(), state.lastTableId());
  }

  private static SourceState withViewsAsConfigured(SourceContext context, SourceState state) {
    if (state.views().published() == context.queryEngine().isPresent()) {
      return state;
    }
    if (state.views().published()) {
      LOG.warn(
          "{}: the config no longer names Hive. Its views there stop changing, and fail once their files are deleted.",
          context.name());
      return edited(
          context, state, pending -> pending.views(new ViewState(false, pending.nextCommit())));
    }
    LOG.info("{}: the config now names Hive, which gets its views from storage.", context.name());
    return edited(
        context,
        state,
        pending -> {
          pending.views(new ViewState(true, state.views().abandonedAtCommit()));
          // Queries may read the abandoned views, and so any retired folder, until those are
          // replaced.
          pending.restartGracePeriods(context.clock().millis());
          DamageMarker damages =
              new DamageMarker(context, pending, new TableEdits(context, pending));
          Stream.concat(
                  state.tables().values().stream(),
                  state.dropped().values().stream().map(DroppedTable::table))
              .filter(table -> table.served() != null && table.requireServed().lacksRows())
              .forEach(
                  table ->
                      damages.markServed(
                          table, "its rows were not kept in storage while the source had no Hive"));
        });
  }

  /**
   * Goes back to the last intact state, in which no table can be trusted any more. Its new identity
   * tells Hive and the targets that what they have of the lost commits counts for nothing.
   */
  private static SourceState withoutLostCommits(
      SourceContext context, SourceState intact, long lostCommit, String cause) {
    TableFiles files = context.storage().files();
    List<Folder> versions = files.versions();
    long lastTableId =
        versions.stream().mapToLong(Folder::tableId).reduce(intact.lastTableId(), Math::max);
    String identity = UUID.randomUUID().toString();
    long commit = lostCommit + SKIPPED_COMMITS;
    PendingCommit pending =
        PendingCommit.forOneThread(
            intact.asOf(identity, commit, Position.NONE, lastTableId), context.storage());
    Map<Long, Integer> lastVersions =
        versions.stream().collect(Collectors.toMap(Folder::tableId, Folder::version, Math::max));
    TableEdits edits = new TableEdits(context, pending);
    DamageMarker damages = new DamageMarker(context, pending, edits);
    for (Table table : pending.tables()) {
      pending.put(
          table.withLastVersion(
              Math.max(table.lastVersion(), lastVersions.getOrDefault(table.id(), 0))));
    }
    pending.sourceTables().forEach(table -> damages.markServed(table, cause));
    edits.markAllStale(cause);
    if (intact.commit() == 0 && lastVersions.containsKey(SourceState.TRANSACTIONS)) {
      damages.markServed(pending.table(SourceState.TRANSACTIONS).orElseThrow(), cause);
    }
    Set<Folder> known = pending.knownFolders();
    // Unlisted folders may be all that is left of a history, so they stay as long as a dropped
    // table.
    long keptUntil = context.clock().millis() + context.policy().keepDropped().toMillis();
    Stream.concat(versions.stream(), files.parts().stream())
        .filter(folder -> !known.contains(folder))
        .forEach(folder -> pending.retireFrom(folder, keptUntil));
    return pending.current().asOf(identity, commit, Position.NONE, lastTableId);
  }
}
