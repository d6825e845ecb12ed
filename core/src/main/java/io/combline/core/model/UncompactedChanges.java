package io.combline.core.model;

import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The files of a table that its history has yet to compact. Until then the history reads them where
 * they are, so they are not deleted, whatever happens to the table.
 *
 * @param since the history takes the table's rows as of this seqno, and the lines after it
 * @param until the history takes no later line; {@link #OPEN} while the table keeps these files
 * @param firstVersion the table's newest version at {@code since}
 * @param columnIds the history's id for each column, by the table's
 * @param opening whether the rows as of {@code since} are still to be compacted
 * @param supersedes whether the history has earlier rows, which these replace
 */
public record UncompactedChanges(
    long tableId,
    long since,
    long until,
    int firstVersion,
    TableFileSet fileSet,
    Map<Integer, Integer> columnIds,
    boolean opening,
    boolean supersedes) {
  public static final long OPEN = Long.MAX_VALUE;

  public UncompactedChanges {
    columnIds = Map.copyOf(columnIds);
  }

  public boolean ended() {
    return until != OPEN;
  }

  /** Returns the versions that can have lines after {@code since}. */
  public List<SchemaVersion> laterVersions() {
    return fileSet.versions().stream().filter(one -> one.number() >= firstVersion).toList();
  }

  /**
   * Returns the files that hold the rows as of {@code since}. It is valid only while {@code
   * opening} is true.
   */
  public TableFileSet openingFileSet() {
    return fileSet.withVersions(
        fileSet.versions().stream().filter(one -> one.number() <= firstVersion).toList());
  }

  public int historyId(int columnId) {
    return Objects.requireNonNull(columnIds.get(columnId));
  }

  /** Returns one of the table's schemas with the history's column ids. */
  public TableSchema translate(TableSchema schema) {
    return schema.reshaped(
        schema.columns().stream().map(column -> column.numbered(historyId(column.id()))).toList(),
        schema.key().stream().map(this::historyId).toList());
  }

  public UncompactedChanges with(TableFileSet changed, Map<Integer, Integer> ids) {
    return new UncompactedChanges(
        tableId, since, until, firstVersion, changed, ids, opening, supersedes);
  }

  public UncompactedChanges endedAt(long seqno) {
    return new UncompactedChanges(
        tableId,
        since,
        Math.min(until, seqno),
        firstVersion,
        fileSet,
        columnIds,
        opening,
        supersedes);
  }

  /** Returns what remains after a compaction, which took these changes as they were at a commit. */
  public UncompactedChanges compacted(UncompactedChanges then, long commit) {
    int newest = then.fileSet.newest().number();
    TableFileSet rest =
        new TableFileSet(
            fileSet.origin(),
            fileSet.versions().stream().filter(one -> one.number() >= newest).toList(),
            List.of(),
            fileSet.segments().stream().filter(one -> one.id() > commit).toList(),
            commit,
            fileSet.validFrom(),
            fileSet.rawColumns(),
            0,
            null,
            false);
    return new UncompactedChanges(
        tableId, since, until, firstVersion, rest, columnIds, false, supersedes);
  }
}
