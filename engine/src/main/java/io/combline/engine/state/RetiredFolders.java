package io.combline.engine.state;

import io.combline.core.model.Folder;
import io.combline.core.model.History;
import io.combline.core.model.Retired;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The folders that the pending commit no longer lists, and that clean-up has yet to delete. */
final class RetiredFolders {
  private final UndoableMap<Folder, Retired> entries = new UndoableMap<>(LinkedHashMap::new);
  private final LongSupplier nextCommit;

  RetiredFolders(LongSupplier nextCommit) {
    this.nextCommit = nextCommit;
  }

  UndoableMap<Folder, Retired> entries() {
    return entries;
  }

  void retire(Folder folder) {
    if (entries.get(folder).isEmpty()) {
      entries.put(folder, new Retired(folder, nextCommit.getAsLong(), 0));
    }
  }

  /** Does for a history what {@link #replace(long, List, List)} does for a table. */
  void replace(Optional<History> old, History now) {
    Set<Folder> kept = folders(now);
    old.ifPresent(earlier -> retireDropped(earlier, kept, uncompactedFolders(now)));
    kept.forEach(entries::remove);
  }

  void retireAll(History history) {
    retireDropped(history, Set.of(), Set.of());
  }

  /**
   * Makes the grace periods that have begun by now begin again once the next commit is published.
   */
  void restartGracePeriods(long nowMillis) {
    for (Retired entry : List.copyOf(entries.view().values())) {
      if (entry.unreadSinceMillis() <= nowMillis) {
        entries.put(entry.folder(), new Retired(entry.folder(), nextCommit.getAsLong(), 0));
      }
    }
  }

  /** Returns whether any grace period has started. */
  boolean startGracePeriods(long commit, long nowMillis, Collection<History> histories) {
    List<Retired> unlisted =
        entries.view().values().stream()
            .filter(one -> one.unreadSinceMillis() == 0 && one.commit() <= commit)
            .toList();
    if (unlisted.isEmpty()) {
      return false;
    }
    Set<Folder> stillRead =
        setOf(histories.stream().flatMap(one -> uncompactedFolders(one).stream()));
    List<Retired> unread =
        unlisted.stream().filter(one -> !stillRead.contains(one.folder())).toList();
    unread.forEach(
        one -> entries.put(one.folder(), new Retired(one.folder(), one.commit(), nowMillis)));
    return !unread.isEmpty();
  }

  /**
   * Retires the folders that only the old file sets list, and takes back those that only the new
   * ones do.
   */
  void replace(long id, List<TableFileSet> old, List<TableFileSet> now) {
    // Most edits only add a chunk or a staging file, and a table may have thousands of parts.
    boolean keepsParts =
        old.size() == now.size()
            && IntStream.range(0, old.size()).allMatch(i -> keepsParts(old.get(i), now.get(i)));
    List<TableFileSet> before = old;
    List<TableFileSet> after = now;
    if (keepsParts) {
      before = old.stream().map(fileSet -> fileSet.withParts(List.of())).toList();
      after =
          IntStream.range(0, now.size())
              .mapToObj(i -> withNewPartsOnly(old.get(i), now.get(i)))
              .toList();
    }
    Set<Folder> kept = folders(id, after);
    retireAllBut(folders(id, before), kept);
    kept.forEach(entries::remove);
  }

  private static boolean keepsParts(TableFileSet old, TableFileSet now) {
    return now.parts().size() >= old.parts().size()
        && now.parts().subList(0, old.parts().size()).equals(old.parts());
  }

  private static TableFileSet withNewPartsOnly(TableFileSet old, TableFileSet now) {
    return now.withParts(now.parts().subList(old.parts().size(), now.parts().size()));
  }

  /**
   * A table's retired folder is retired anew once a history stops reading it, so that its grace
   * period begins only then.
   */
  private void retireDropped(History old, Set<Folder> kept, Set<Folder> stillUncompacted) {
    retireAllBut(folders(old), kept);
    for (Folder folder : uncompactedFolders(old)) {
      if (!stillUncompacted.contains(folder) && entries.remove(folder).isPresent()) {
        retire(folder);
      }
    }
  }

  /** A part or segment needs no entry of its own if the folder of its version is retired too. */
  private void retireAllBut(Set<Folder> folders, Set<Folder> kept) {
    for (Folder folder : folders) {
      boolean goesWithVersion =
          folder.kind() != Folder.Kind.VERSION
              && !kept.contains(Folder.version(folder.tableId(), folder.version()));
      if (!kept.contains(folder) && !goesWithVersion) {
        retire(folder);
      }
    }
  }

  static Set<Folder> folders(Table table) {
    return folders(table.id(), table.fileSets());
  }

  private static Set<Folder> folders(long id, List<TableFileSet> fileSets) {
    return setOf(fileSets.stream().flatMap(fileSet -> fileSet.folders(id)));
  }

  static Set<Folder> folders(History history) {
    return setOf(history.stored().folders(history.id()));
  }

  /** Returns the folders of tables that a history has yet to compact. */
  private static Set<Folder> uncompactedFolders(History history) {
    return setOf(
        history.uncompacted().values().stream()
            .flatMap(changes -> changes.fileSet().folders(changes.tableId())));
  }

  private static Set<Folder> setOf(Stream<Folder> folders) {
    return folders.collect(Collectors.toCollection(LinkedHashSet::new));
  }
}
