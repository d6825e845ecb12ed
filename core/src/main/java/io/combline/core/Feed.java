package io.combline.core;

import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The files of a table that its history reads until they are compacted. They are not deleted before
 * that, whatever happens to the table.
 *
 * @param since the rows as of this seqno count, and the lines after it
 * @param until no later line counts; {@link #OPEN} while the table goes on
 * @param firstVersion the table's newest version at {@code since}
 * @param columnIds the history's id for each column, by the table's
 * @param opening whether the rows as of {@code since} are still to be compacted
 * @param supersedes whether the history has earlier rows, which these replace
 */
public record Feed(
    long tableId,
    long since,
    long until,
    int firstVersion,
    Content content,
    Map<Integer, Integer> columnIds,
    boolean opening,
    boolean supersedes) {
  public static final long OPEN = Long.MAX_VALUE;

  public Feed {
    columnIds = Map.copyOf(columnIds);
  }

  public boolean ended() {
    return until != OPEN;
  }

  /** The versions that can have lines after {@code since}. */
  public List<Version> laterVersions() {
    return content.versions().stream().filter(one -> one.number() >= firstVersion).toList();
  }

  /** What holds the rows as of {@code since}, for as long as the feed is opening. */
  public Content openingContent() {
    return content.withVersions(
        content.versions().stream().filter(one -> one.number() <= firstVersion).toList());
  }

  public int historyId(int columnId) {
    return Objects.requireNonNull(columnIds.get(columnId));
  }

  /** One of the table's schemas, with the history's column ids. */
  public TableSchema translate(TableSchema schema) {
    return schema.reshaped(
        schema.columns().stream().map(column -> column.numbered(historyId(column.id()))).toList(),
        schema.key().stream().map(this::historyId).toList());
  }

  public Feed with(Content changed, Map<Integer, Integer> ids) {
    return new Feed(tableId, since, until, firstVersion, changed, ids, opening, supersedes);
  }

  public Feed endedAt(long seqno) {
    return new Feed(
        tableId,
        since,
        Math.min(until, seqno),
        firstVersion,
        content,
        columnIds,
        opening,
        supersedes);
  }

  /** What is left once the feed has been compacted as it was at a commit. */
  public Feed compacted(Feed then, long commit) {
    int newest = then.content.newest().number();
    Content rest =
        new Content(
            content.origin(),
            content.versions().stream().filter(one -> one.number() >= newest).toList(),
            List.of(),
            content.segments().stream().filter(one -> one.id() > commit).toList(),
            commit,
            content.validFrom(),
            content.rawColumns(),
            0,
            null);
    return new Feed(tableId, since, until, firstVersion, rest, columnIds, false, supersedes);
  }
}
