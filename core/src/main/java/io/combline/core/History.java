package io.combline.core;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Every change of one table, and of those that took its name after it.
 *
 * @param id from the same numbers as tables' ids; it names the folder
 * @param tableId of the last table that it followed
 * @param looks oldest first; never empty
 * @param stored the compacted lines, with a version for each layout that the table has had. A
 *     part's bounds are seqnos, and {@code validFrom} is the horizon, before which lines are
 *     missing
 * @param feeds by {@link Feed#since}
 * @param partial whether it has had partial rows
 * @param trimmedMillis when retention was last applied
 * @param purgedSeqno rows and columns that were gone by this seqno are erased
 */
public record History(
    long id,
    long tableId,
    List<Look> looks,
    Content stored,
    Map<Long, Feed> feeds,
    boolean partial,
    long trimmedMillis,
    long purgedSeqno) {
  public History {
    looks = List.copyOf(looks);
    feeds = Collections.unmodifiableMap(new TreeMap<>(feeds));
  }

  public static History empty(long id, long tableId, Look first, long nowMillis) {
    Content nothing = new Content(0, List.of(), List.of(), List.of(), 0, 0, Set.of(), 0, null);
    return new History(id, tableId, List.of(first), nothing, Map.of(), false, nowMillis, 0);
  }

  public long horizon() {
    return stored.validFrom();
  }

  public Look last() {
    return looks.get(looks.size() - 1);
  }

  /** Whether it still follows a table. */
  public boolean attached() {
    return last().kind() == Look.Kind.ROWS || last().kind() == Look.Kind.GAP;
  }

  public Optional<Look> lookAt(long seqno) {
    return lastOf(looks.stream().filter(look -> look.from() <= seqno));
  }

  /** The last look with rows, at or before a seqno. */
  public Optional<Look> rowsAt(long seqno) {
    return lastOf(looks.stream().filter(look -> look.from() <= seqno && look.schema() != null));
  }

  private static Optional<Look> lastOf(Stream<Look> some) {
    return some.reduce((earlier, later) -> later);
  }

  /** The version that holds rows of a schema that has the history's column ids. */
  public Optional<Version> layoutOf(TableSchema schema) {
    return stored.versions().stream().filter(one -> one.schema().storedLike(schema)).findFirst();
  }

  public History withLooks(List<Look> changed) {
    return new History(id, tableId, changed, stored, feeds, partial, trimmedMillis, purgedSeqno);
  }

  public History withStored(Content changed) {
    return new History(id, tableId, looks, changed, feeds, partial, trimmedMillis, purgedSeqno);
  }

  public History following(long newTableId) {
    return new History(id, newTableId, looks, stored, feeds, partial, trimmedMillis, purgedSeqno);
  }

  /** Adds or replaces a feed, and makes room for all that it brings. */
  public History withFeed(Feed feed) {
    Map<Long, Feed> all = new TreeMap<>(feeds);
    all.put(feed.since(), feed);
    List<Version> versions = new ArrayList<>(stored.versions());
    for (Version version : feed.laterVersions()) {
      TableSchema schema = feed.translate(version.schema());
      if (versions.stream().noneMatch(one -> one.schema().storedLike(schema))) {
        versions.add(
            new Version(versions.size() + 1, schema.reshaped(schema.columns(), List.of())));
      }
    }
    Set<Integer> raw =
        feed.content().rawColumns().stream()
            .filter(feed.columnIds()::containsKey)
            .map(feed::historyId)
            .collect(toSet());
    return new History(
        id,
        tableId,
        looks,
        stored.withVersions(versions).plusRawColumns(raw),
        all,
        partial || feed.content().segments().stream().anyMatch(Segment::partial),
        trimmedMillis,
        purgedSeqno);
  }

  public History withoutFeed(Feed feed) {
    Map<Long, Feed> rest = new TreeMap<>(feeds);
    rest.remove(feed.since());
    return new History(id, tableId, looks, stored, rest, partial, trimmedMillis, purgedSeqno);
  }

  public History trimmedAt(long millis) {
    return new History(id, tableId, looks, stored, feeds, partial, millis, purgedSeqno);
  }

  public History purgedThrough(long seqno) {
    return new History(id, tableId, looks, stored, feeds, partial, trimmedMillis, seqno);
  }
}
