package io.combline.engine.state;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.Position;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.TableFiles;
import io.combline.engine.context.SourceContext;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which state a new owner goes on from. */
public final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

  /** Lost commits may have left no trace of their numbers, from which folders take their ids. */
  private static final long SKIPPED_COMMITS = 1000;

  private Recovery() {}

  /**
   * @param accepting whether the user allows a first start to take over another installation's
   *     place
   */
  public static SourceState stateToGoOnFrom(
      SourceContext context, CommitLog.Head head, boolean accepting) {
    SourceState state =
        head.state()
            .orElseGet(
                () ->
                    TransactionsTable.firstState(
                        context.name(), Position.NONE, context.queryEngine().isEmpty()));
    requireSameKind(context, state);
    if (head.damage().isPresent()) {
      LOG.error("{}: {}. Every table will be copied again.", context.name(), head.damage().get());
      return withoutLostCommits(context, state, head.commit(), head.damage().get());
    }
    if (head.state().isPresent()) {
      return state;
    }
    // From its first commit on, whatever this installation sets up in the server is its own.
    if (!accepting) {
      context.source().requireUnused();
    }
    PendingCommit first = PendingCommit.forOneThread(state, context.storage());
    first.server(context.source().identity());
    return first.current().asOf(state.identity(), 0, Position.NONE, state.lastTableId());
  }

  /** Views must never read files that were let go of. */
  private static void requireSameKind(SourceContext context, SourceState state) {
    if (state.withoutHive() != context.queryEngine().isEmpty()) {
      throw ComblineException.user(
          "%s was started %s Hive, and cannot go on %s it.\nWith its old config, run `combline remove %1$s --yes` and `combline resume %1$s`. The targets keep their tables until they are loaded again."
              .formatted(
                  context.name(),
                  state.withoutHive() ? "without" : "with",
                  state.withoutHive() ? "with" : "without"));
    }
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
    // They may be all that is left of a history, so they stay as long as a dropped table would.
    long keptUntil = context.clock().millis() + context.policy().keepDropped().toMillis();
    Stream.concat(versions.stream(), files.parts().stream())
        .filter(folder -> !known.contains(folder))
        .forEach(folder -> pending.retireFrom(folder, keptUntil));
    return pending.current().asOf(identity, commit, Position.NONE, lastTableId);
  }
}
