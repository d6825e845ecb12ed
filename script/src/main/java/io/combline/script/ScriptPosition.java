package io.combline.script;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a script has come. A script has no place where Combline could keep that, so it is kept in
 * storage.
 *
 * @param batch the id of the last batch for which it exited with 0, or null if it starts afresh
 * @param attempt tells the commit from another with its number, after manifests were lost
 * @param tables by id
 * @param offer a later batch that the script may or may not have loaded
 */
record ScriptPosition(
    @Nullable String batch,
    long commit,
    String attempt,
    Map<Long, LoadedTable> tables,
    @Nullable Offer offer) {
  static final ScriptPosition START = new ScriptPosition(null, 0, "", Map.of(), null);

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
    return new ScriptPosition(batch, commit, attempt, tables, made);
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
    Map<Long, LoadedTable> known = new HashMap<>();
    for (ScriptPosition position : List.of(this, furthest())) {
      // No table has a negative id, so none of these is taken for a loaded one.
      position.tables.values().forEach(table -> known.put(-1L - known.size(), table));
    }
    return new ScriptPosition(null, 0, "", known, null);
  }
}
