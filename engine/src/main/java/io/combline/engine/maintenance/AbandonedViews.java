package io.combline.engine.maintenance;

import io.combline.core.model.Folder;
import io.combline.core.model.ViewState;
import io.combline.core.spi.TableFiles;
import io.combline.engine.commit.Committer;
import io.combline.engine.state.PartIds;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TaskContext;
import java.util.List;
import java.util.Set;

/**
 * Looks after the views that Hive still has of a source whose config no longer names Hive. Combline
 * cannot reach Hive to drop them. They show their last state until the first of their files is
 * deleted, and from then on a tombstone makes them fail.
 */
final class AbandonedViews {
  private final TaskContext tasks;
  private final Committer committer;
  private final TableFiles files;

  AbandonedViews(TaskContext tasks, Committer committer) {
    this.tasks = tasks;
    this.committer = committer;
    this.files = tasks.context().storage().files();
  }

  /** Whether Hive has views that this owner cannot reach. */
  boolean exist() {
    ViewState views = committer.committedState().views();
    return views.hasAbandonedViews() && !views.published();
  }

  /** Whether such a view may have a part or a segment as its partition. */
  boolean mayRead(Folder place) {
    long commit = committer.committedState().views().abandonedAtCommit();
    return exist()
        && place.id() < (place.kind() == Folder.Kind.PART ? PartIds.firstOf(commit) : commit);
  }

  /** Whether a folder is kept only to make such a view fail. */
  boolean isTombstone(Folder place) {
    return mayRead(place) && files.hasTombstone(place);
  }

  /** If the source has Hive again, waits for the new views, and then retires the tombstones. */
  void retireTombstonesIfReplaced() throws InterruptedException {
    ViewState views = committer.committedState().views();
    if (!views.hasAbandonedViews() || !views.published()) {
      return;
    }
    committer.awaitPublished();
    List<Folder> tombstones = files.tombstones();
    PendingCommit pending = tasks.pending();
    tasks
        .loop()
        .run(
            () -> {
              Set<Folder> known = pending.knownFolders();
              for (Folder place : tombstones) {
                Folder version = Folder.version(place.tableId(), place.version());
                pending.retire(known.contains(version) ? place : version);
              }
              pending.views(ViewState.PUBLISHED);
            });
  }
}
