package io.combline.core.model;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files that together hold a table's rows: the parts, overridden by the staged lines.
 *
 * @param origin the number of the version that began it, by a copy, CREATE or TRUNCATE
 * @param versions oldest first; the last has today's columns
 * @param mergedSegment segments up to this id are in the parts, and all later ones count
 * @param validFrom the lowest cut at which these files give the right rows
 * @param rawColumns the ids of the columns that have had a value Hive cannot hold
 * @param overlapThrough its parts are a state that the table had only together with the staged
 *     lines up to this seqno, as after a rename or a copy whose chunks were read at different
 *     times. Zero if the parts alone are one
 * @param damage which of its files is lost or altered; null if none is known to be. Nobody may read
 *     damaged file set
 */
public record TableFileSet(
    int origin,
    List<SchemaVersion> versions,
    List<Part> parts,
    List<Segment> segments,
    long mergedSegment,
    long validFrom,
    Set<Integer> rawColumns,
    long overlapThrough,
    @Nullable String damage) {
  public TableFileSet {
    versions = List.copyOf(versions);
    parts = parts.stream().sorted(Comparator.comparingLong(Part::id)).toList();
    segments =
        segments.stream()
            .sorted(Comparator.comparingLong(Segment::id).thenComparingInt(Segment::version))
            .toList();
    rawColumns = Set.copyOf(rawColumns);
  }

  public static TableFileSet empty(SchemaVersion version, long validFrom) {
    return new TableFileSet(
        version.number(), List.of(version), List.of(), List.of(), 0, validFrom, Set.of(), 0, null);
  }

  public SchemaVersion newest() {
    return versions.get(versions.size() - 1);
  }

  public TableSchema schema() {
    return newest().schema();
  }

  public SchemaVersion version(int number) {
    return versions.stream().filter(found -> found.number() == number).findFirst().orElseThrow();
  }

  public boolean has(int version) {
    return versions.stream().anyMatch(found -> found.number() == version);
  }

  public long unmergedLines() {
    return segments.stream().mapToLong(Segment::lines).sum();
  }

  public TableFileSet withVersions(List<SchemaVersion> changed) {
    return new TableFileSet(
        origin,
        changed,
        parts,
        segments,
        mergedSegment,
        validFrom,
        rawColumns,
        overlapThrough,
        damage);
  }

  public TableFileSet withParts(List<Part> changed) {
    return new TableFileSet(
        origin,
        versions,
        changed,
        segments,
        mergedSegment,
        validFrom,
        rawColumns,
        overlapThrough,
        damage);
  }

  public TableFileSet withSegments(List<Segment> changed) {
    return new TableFileSet(
        origin,
        versions,
        parts,
        changed,
        mergedSegment,
        validFrom,
        rawColumns,
        overlapThrough,
        damage);
  }

  public TableFileSet withValidFrom(long seqno) {
    return new TableFileSet(
        origin,
        versions,
        parts,
        segments,
        mergedSegment,
        seqno,
        rawColumns,
        overlapThrough,
        damage);
  }

  public TableFileSet withOverlapThrough(long seqno) {
    return new TableFileSet(
        origin, versions, parts, segments, mergedSegment, validFrom, rawColumns, seqno, damage);
  }

  public TableFileSet withDamage(String cause) {
    return new TableFileSet(
        origin,
        versions,
        parts,
        segments,
        mergedSegment,
        validFrom,
        rawColumns,
        overlapThrough,
        cause);
  }

  public TableFileSet plusPart(Part part) {
    return withParts(Stream.concat(parts.stream(), Stream.of(part)).toList());
  }

  public TableFileSet plusRawColumns(Set<Integer> ids) {
    Set<Integer> all = Set.copyOf(Stream.concat(rawColumns.stream(), ids.stream()).toList());
    return new TableFileSet(
        origin, versions, parts, segments, mergedSegment, validFrom, all, overlapThrough, damage);
  }

  /** What is left once a merge has written its parts. Versions without files leave with it. */
  public TableFileSet merged(MergePlan plan, List<Part> written) {
    List<Part> keptParts =
        Stream.concat(
                parts.stream().filter(part -> !plan.input().parts().contains(part)),
                written.stream().filter(part -> part.rows() > 0))
            .toList();
    List<Segment> keptSegments =
        segments.stream().filter(segment -> segment.id() > plan.throughSegment()).toList();
    List<SchemaVersion> keptVersions =
        versions.stream()
            .filter(
                version ->
                    version.number() >= plan.input().newest().number()
                        || keptParts.stream().anyMatch(part -> part.version() == version.number())
                        || keptSegments.stream().anyMatch(s -> s.version() == version.number()))
            .toList();
    // The lines of an overlap that began after the plan was made may not be in any segment yet.
    boolean overlapEnds =
        overlapThrough <= plan.throughSeqno()
            || (keptSegments.isEmpty() && overlapThrough == plan.input().overlapThrough());
    return new TableFileSet(
        origin,
        keptVersions,
        keptParts,
        keptSegments,
        plan.throughSegment(),
        Math.max(validFrom, plan.throughSeqno()),
        rawColumns,
        overlapEnds ? 0 : overlapThrough,
        damage);
  }

  /** What is left once the parts, and the segments so far, are let go of without a merge. */
  public TableFileSet expired(long commit) {
    return new TableFileSet(
        origin, List.of(newest()), List.of(), List.of(), commit, validFrom, rawColumns, 0, damage);
  }

  /** With this segment in place of the one that has its id and version, if any. */
  public TableFileSet withSegment(Segment segment) {
    Stream<Segment> others =
        segments.stream()
            .filter(one -> one.id() != segment.id() || one.version() != segment.version());
    return withSegments(Stream.concat(others, Stream.of(segment)).toList());
  }

  public TableFileSet withSegmentsClosed() {
    return withSegments(segments.stream().map(Segment::close).toList());
  }

  /** Its versions, parts and segments, for the table or history with that id. */
  public Stream<Folder> folders(long id) {
    return Stream.of(
            versions.stream().map(version -> Folder.version(id, version.number())),
            parts.stream().map(part -> Folder.part(id, part.version(), part.id())),
            segments.stream().map(one -> Folder.segment(id, one.version(), one.id())))
        .flatMap(some -> some);
  }
}
