package io.combline.kudu;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kudu.client.KuduTable;

/**
 * What a source's tables in Kudu hold. It is kept in storage, where only one process can move it.
 *
 * @param commit that of the last batch that has begun to write, which may not have ended
 * @param attempt tells that commit from another with its number, after manifests were lost
 * @param snapshotMicros the time that the last finished batch has recorded
 * @param tables by the source's table id
 */
record KuduPosition(long commit, String attempt, long snapshotMicros, Map<Long, Loaded> tables) {
  static final KuduPosition START = new KuduPosition(0, "", 0, Map.of());

  /**
   * The shape of one table. Kudu's ids outlast renames, so they also fit a table that an unfinished
   * batch has altered.
   *
   * @param kuduId Kudu's id of the table
   * @param origin that of the file set from which it was loaded; zero if it must be loaded again
   * @param key the fields that decide a row's primary key
   * @param fields by Kudu's id of their column
   */
  record Shape(
      String kuduId,
      int origin,
      KuduLayout.KeyKind keyKind,
      List<KuduLayout.Field> key,
      Map<Integer, KuduLayout.Field> fields) {
    static Shape of(KuduTable table, int origin, KuduLayout layout) {
      return new Shape(
          table.getTableId(),
          origin,
          layout.keyKind(),
          layout.keyFields(),
          layout.columns().stream()
              .collect(
                  Collectors.toMap(
                      column -> table.getSchema().getColumnId(column.name()), layout::fieldOf)));
    }
  }

  /**
   * One table as of its last finished batch. Since then, only the keys that changed after the
   * commit may have been written.
   *
   * @param name the one that it has, or is about to get
   * @param snapshotMicros a scan at this time shows it as of the commit
   * @param completeThroughMillis the commit has every transaction before this time
   */
  record Loaded(
      String name,
      Shape shape,
      int version,
      long commit,
      long seqno,
      long snapshotMicros,
      long completeThroughMillis) {
    Loaded at(long micros) {
      return new Loaded(name, shape, version, commit, seqno, micros, completeThroughMillis);
    }

    /** Marks the table as one that must be loaded again. */
    Loaded outdated() {
      return new Loaded(
          name,
          new Shape(shape.kuduId(), 0, shape.keyKind(), shape.key(), shape.fields()),
          version,
          commit,
          seqno,
          snapshotMicros,
          completeThroughMillis);
    }
  }

  KuduPosition begunAt(long newCommit, String newAttempt) {
    return new KuduPosition(newCommit, newAttempt, snapshotMicros, tables);
  }

  /** Returns the position from which some tables are loaded again. */
  KuduPosition withOutdated(Predicate<String> kuduIds) {
    Map<Long, Loaded> changed = new HashMap<>(tables);
    changed.replaceAll(
        (id, table) -> kuduIds.test(table.shape().kuduId()) ? table.outdated() : table);
    return new KuduPosition(commit, attempt, snapshotMicros, changed);
  }
}
