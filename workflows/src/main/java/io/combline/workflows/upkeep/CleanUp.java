package io.combline.workflows.upkeep;

import io.combline.core.ComblineException;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.Folder;
import io.combline.core.model.Retired;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.spi.Views;
import io.combline.hdfs.TableFolders;
import io.combline.hdfs.control.MarkFiles;
import io.combline.hdfs.control.MergeScripts;
import io.combline.hdfs.control.RequestFiles;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.manifest.ManifestLog;
import io.combline.hdfs.manifest.ManifestWriter;
import io.combline.workflows.Workbench;
import io.combline.workflows.commit.Commits;
import io.combline.workflows.delivery.Couriers;
import io.combline.workflows.state.Draft;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes what nobody reads any more. Whatever it fails to delete, it meets again next time. */
public final class CleanUp {
  private static final Logger LOG = LoggerFactory.getLogger(CleanUp.class);

  private final Workbench bench;
  private final Draft draft;
  private final SourceFolder folder;
  private final TableFolders files;
  private final Views views;
  private final Commits commits;
  private final Couriers couriers;
  private final long firstOwnPart;
  private boolean inherited;

  public CleanUp(Workbench bench, Views views, Commits commits, Couriers couriers) {
    this.couriers = couriers;
    this.bench = bench;
    this.draft = bench.draft();
    this.folder = bench.setup().folder();
    this.files = new TableFolders(folder);
    this.views = views;
    this.commits = commits;
    this.firstOwnPart = bench.lastPartId().get();
  }

  public synchronized void sweep() throws InterruptedException {
    try {
      if (!inherited) {
        retireLeftovers();
        new MarkFiles(folder).deleteTargetsExcept(bench.setup().targetNames());
        inherited = true;
      }
      long keptSince = System.currentTimeMillis() - bench.setup().policy().keepDropped().toMillis();
      forgetDropped(kept -> kept.droppedAtMillis() <= keptSince)
          .forEach(line -> LOG.info("{}: {}", bench.setup().name(), line));
      long horizon =
          System.currentTimeMillis() - bench.setup().policy().merging().grace().toMillis();
      Couriers.Needs needs = couriers.needs();
      deleteRetired(entry -> entry.unreadSinceMillis() <= horizon && !needs.keeps().test(entry));
      ManifestWriter.deleteAttemptsThrough(folder, commits.committed());
      new ManifestLog(folder)
          .expireBefore(Math.min(commits.oldestNeededCommit(), needs.oldestCommit()));
      new RequestFiles(folder).expire(Duration.ofDays(1));
    } catch (ComblineException e) {
      LOG.warn("{}: clean-up is put off. {}", bench.setup().name(), e.getMessage());
    }
  }

  /** Gives up the last states of the chosen dropped tables, with a line about each. */
  public List<String> forgetDropped(Predicate<DroppedTable> chosen) throws InterruptedException {
    List<Table> forgotten =
        bench
            .loop()
            .call(
                () -> {
                  List<Table> tables =
                      draft.dropped().stream().filter(chosen).map(DroppedTable::table).toList();
                  tables.forEach(draft::remove);
                  return tables;
                });
    return forgotten.stream()
        .map(table -> "Deleted the last state of the dropped table " + table.name())
        .toList();
  }

  /**
   * Deletes all that no view reads, whatever the grace period and the targets. Throws if it cannot.
   */
  public synchronized void eraseNow() throws InterruptedException {
    retireLeftovers();
    commits.awaitPublished();
    List<Folder> left = deleteRetired(entry -> true);
    ManifestWriter.deleteAttemptsThrough(folder, commits.committed());
    if (!left.isEmpty()) {
      throw ComblineException.outside(
          "Cannot delete %d old folders of %s, such as %s: Hive refuses to let go of them.\nThe log has its reason. Remove that, and run this again."
              .formatted(left.size(), bench.setup().name(), left.get(0).path()),
          null);
    }
  }

  /** Earlier owners may have died with parts written but not committed. */
  private void retireLeftovers() throws InterruptedException {
    MergeScripts scripts = new MergeScripts(folder);
    scripts.removeDraftsBelow(firstOwnPart);
    List<Folder> found = files.parts();
    // Listed second, since Oozie writes a part only after its plan is there.
    Set<Folder> planned =
        scripts.planned().stream()
            .flatMap(part -> scripts.plan(part).stream())
            .flatMap(plan -> plan.outputs().stream())
            .collect(Collectors.toSet());
    List<Folder> parts =
        found.stream().filter(part -> part.id() < firstOwnPart && !planned.contains(part)).toList();
    bench
        .loop()
        .run(
            () -> {
              Set<Folder> known = draft.knownFolders();
              parts.stream().filter(part -> !known.contains(part)).forEach(draft::retire);
            });
  }

  /** Returns the chosen folders that have to stay. */
  private List<Folder> deleteRetired(Predicate<Retired> chosen) throws InterruptedException {
    List<Folder> due =
        bench.loop().call(draft::retired).stream()
            .filter(entry -> entry.unreadSinceMillis() != 0 && chosen.test(entry))
            .map(Retired::folder)
            .toList();
    List<Folder> dropped = due.isEmpty() ? due : views.drop(due);
    if (!dropped.isEmpty()) {
      delete(dropped);
    }
    Set<Folder> deleted = Set.copyOf(dropped);
    return due.stream().filter(one -> !deleted.contains(one)).toList();
  }

  private void delete(List<Folder> expired) throws InterruptedException {
    expired.forEach(files::delete);
    SourceState state = bench.loop().call(draft::snapshot);
    for (long id : expired.stream().map(Folder::tableId).collect(Collectors.toSet())) {
      boolean gone =
          id <= state.lastTableId()
              && state.table(id).isEmpty()
              && !state.dropped().containsKey(id)
              && !state.histories().containsKey(id)
              && state.retired().stream()
                  .map(Retired::folder)
                  .allMatch(other -> other.tableId() != id || expired.contains(other));
      if (gone) {
        files.deleteTable(id);
      }
    }
    bench.loop().run(() -> draft.deleted(expired));
  }
}
