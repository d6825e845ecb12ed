package io.combline.engine.cascade;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps changes back from the tables that are being copied, where one of them cannot be carried out
 * on rows that have not been read yet. That is so for a cascade into a snapshot, and for a dropped
 * partition. From then on all of the table's changes wait here in the log's order, and are replayed
 * once the copy has all its rows.
 */
final class DeferredChanges implements AutoCloseable {
  /** What the changes of one kind share, so that each needs only its values. */
  private record Kind(FollowedFiles.Id files, int width, Consumer<@Nullable Object[]> replay) {}

  /** For each waiting table, this has the tables that have to be replayed together with it. */
  private final Map<FollowedFiles.Id, Set<FollowedFiles.Id>> groups = new HashMap<>();

  private final Map<List<?>, Integer> kindNumbers = new HashMap<>();
  private final Map<Integer, Kind> kinds = new HashMap<>();
  private final List<Long> savepoints = new ArrayList<>();
  private ScratchMemory memory = new ScratchMemory();
  private RowLog log = new RowLog(memory, Integer.BYTES);
  private int lastKind;
  private long committedEnd = RowLog.NONE;

  Set<FollowedFiles.Id> tables() {
    return groups.keySet();
  }

  Set<FollowedFiles.Id> groupOf(FollowedFiles.Id files) {
    return Set.copyOf(groups.getOrDefault(files, Set.of()));
  }

  /** Makes some tables wait, and has them replayed together. */
  void hold(Set<FollowedFiles.Id> tables) {
    Set<FollowedFiles.Id> group = new HashSet<>(tables);
    tables.forEach(files -> group.addAll(groupOf(files)));
    group.forEach(files -> groups.put(files, group));
  }

  /**
   * Adds a change of a waiting table.
   *
   * @param kind is equal for the changes that the same action replays
   * @param replay the action, which takes the values
   */
  void add(
      FollowedFiles.Id files,
      Object kind,
      @Nullable Object[] values,
      Consumer<@Nullable Object[]> replay) {
    int number = kindNumbers.computeIfAbsent(List.of(files, kind), unused -> ++lastKind);
    kinds.putIfAbsent(number, new Kind(files, values.length, replay));
    log.putInt(log.add(values), 0, number);
  }

  void replay(Set<FollowedFiles.Id> group) {
    log.forEachSince(
        RowLog.NONE,
        change -> {
          Kind kind = kinds.get(log.getInt(change, 0));
          if (kind != null && group.contains(kind.files())) {
            kind.replay().accept(log.values(change, kind.width()));
          }
        });
  }

  /** Forgets the tables that do not pass a test, with their changes. No transaction may be open. */
  void keepOnly(Predicate<FollowedFiles.Id> kept) {
    if (!groups.keySet().removeIf(kept.negate())) {
      return;
    }
    groups.values().forEach(group -> group.retainAll(groups.keySet()));
    kinds.values().removeIf(kind -> !groups.containsKey(kind.files()));
    kindNumbers.values().retainAll(kinds.keySet());
    if (groups.isEmpty()) {
      memory.close();
      memory = new ScratchMemory();
      log = new RowLog(memory, Integer.BYTES);
      committedEnd = RowLog.NONE;
    }
  }

  /** Savepoints are numbered as the block numbers its own. */
  void savepoint() {
    savepoints.add(log.end());
  }

  void rollbackTo(int savepoint) {
    log.truncate(Math.min(log.end(), savepoints.get(savepoint)));
  }

  void rollback() {
    log.truncate(committedEnd);
  }

  void endTransaction() {
    savepoints.clear();
    committedEnd = log.end();
  }

  @Override
  public void close() {
    keepOnly(files -> false);
  }
}
