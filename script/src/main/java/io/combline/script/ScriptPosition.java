package io.combline.script;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How far a script has come. A script has no place where Combline could keep that, so it is kept in
 * storage.
 *
 * @param batch the id of the last batch for which it exited with 0, or null if it starts afresh
 * @param attempt tells the commit from another with its number, after manifests were lost
 * @param tables by id
 * @param knownNames the tables that it may still have from before a fresh start
 * @param offer a later batch that the script may or may not have loaded
 */
record ScriptPosition(
    @Nullable String batch,
    long commit,
    String attempt,
    Map<Long, LoadedTable> tables,
    Set<Batch.Name> knownNames,
    @Nullable Offer offer) {
  static final ScriptPosition START = new ScriptPosition(null, 0, "", Map.of(), Set.of(), null);

  /**
   * What the script has of one table.
   *
   * @param commit it has every change up to this one
   */
  record LoadedTable(
      Batch.Name name,
      List<Batch.Column> columns,
      List<String> key,
      int origin,
      int version,
      long commit) {}

  /**
   * A batch that was handed to the script. Its files are written again from storage for each try.
   *
   * @param result the position that it leads to
   */
  record Offer(Batch batch, ScriptPosition result) {}

  ScriptPosition with(Offer made) {
    return new ScriptPosition(batch, commit, attempt, tables, knownNames, made);
  }

  /** Returns the last position that the script may have reached. */
  ScriptPosition furthest() {
    return offer == null ? this : offer.result();
  }

  /**
   * Returns the position from which every table is replaced. It keeps each name that the script may
   * know, so that the next batch can drop those that are gone.
   */
  ScriptPosition afresh() {
    Set<Batch.Name> known = names();
    known.addAll(furthest().names());
    return new ScriptPosition(null, 0, "", Map.of(), known, null);
  }

  /** Returns the name of every table that the script may have at this position. */
  Set<Batch.Name> names() {
    Set<Batch.Name> names = new HashSet<>(knownNames);
    tables.values().forEach(table -> names.add(table.name()));
    return names;
  }
}
