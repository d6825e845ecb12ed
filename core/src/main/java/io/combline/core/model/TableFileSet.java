package io.combline.core.model;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files that together hold a table's rows. The parts are the base, and the staged lines in the
 * segments override it key by key. A merge replaces some parts and the closed segments by new
 * parts. A new copy or a TRUNCATE begins a new file set.
 *
 * <p>Each part and segment belongs to one version. Files of older versions are converted to the
 * newest columns as they are read.
 *
 * @param origin identifies the file set: it is the number of the version with which a copy, CREATE
 *     or TRUNCATE began it
 * @param versions the layouts of its files, oldest first. The last has the present columns
 * @param mergedSegment the segments up to this id are merged into the parts, and readers apply all
 *     later ones
 * @param validFrom the lowest cut at which these files give the right rows. They cannot show an
 *     earlier state, because the parts already contain later changes
 * @param rawColumns the ids of the columns that have had a value Hive cannot hold
 * @param overlapThrough the parts alone are no state that the source's table ever had, until the
 *     staged lines up to this seqno are merged. That is so after a copy whose chunks were read at
 *     different times, and after a rename. It is zero if the parts alone are such a state
 * @param damage says which of its files is lost or altered; null if none is known to be. Nobody may
 *     read a damaged file set
 * @param lacksRows whether some of its rows were deleted from storage. Without Hive, format 1 did
 *     that in place of a merge. Its recent lines can still keep a target right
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
    @Nullable String damage,
    boolean lacksRows) {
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
        version.number(),
        List.of(version),
        List.of(),
        List.of(),
        0,
        validFrom,
        Set.of(),
        0,
        null,
        false);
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

  public Optional<Partitioning> partitioning() {
    return Optional.ofNullable(newest().layout().partitioning());
  }

  /** Whether a part was written under another partitioning than the newest version's. */
  public boolean hasOldPartitioning(Part part) {
    return !Objects.equals(
        version(part.version()).layout().partitioning(), newest().layout().partitioning());
  }

  public boolean needsRepartitioning() {
    return versions.size() > 1 && parts.stream().anyMatch(this::hasOldPartitioning);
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
        damage,
        lacksRows);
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
        damage,
        lacksRows);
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
        damage,
        lacksRows);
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
        damage,
        lacksRows);
  }

  public TableFileSet withOverlapThrough(long seqno) {
    return new TableFileSet(
        origin,
        versions,
        parts,
        segments,
        mergedSegment,
        validFrom,
        rawColumns,
        seqno,
        damage,
        lacksRows);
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
        cause,
        lacksRows);
  }

  public TableFileSet plusPart(Part part) {
    return withParts(Stream.concat(parts.stream(), Stream.of(part)).toList());
  }

  public TableFileSet plusRawColumns(Set<Integer> ids) {
    Set<Integer> all = Set.copyOf(Stream.concat(rawColumns.stream(), ids.stream()).toList());
    return new TableFileSet(
        origin,
        versions,
        parts,
        segments,
        mergedSegment,
        validFrom,
        all,
        overlapThrough,
        damage,
        lacksRows);
  }

  /**
   * Returns the file set with a merge's input replaced by its output. Old versions that have no
   * files left are removed.
   */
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
        damage,
        lacksRows);
  }

  /**
   * Returns whether a file set of format 1, which has no mark for it, lacks rows. Without Hive that
   * format deleted the files that it counted as merged.
   */
  public boolean lacksRowsInFormat1(ViewState views) {
    return !views.published() && mergedSegment > 0;
  }

  public TableFileSet lackingRows() {
    return new TableFileSet(
        origin,
        versions,
        parts,
        segments,
        mergedSegment,
        validFrom,
        rawColumns,
        overlapThrough,
        damage,
        true);
  }

  /** Adds a segment, or replaces the one that has its id and version. */
  public TableFileSet withSegment(Segment segment) {
    Stream<Segment> others =
        segments.stream()
            .filter(one -> one.id() != segment.id() || one.version() != segment.version());
    return withSegments(Stream.concat(others, Stream.of(segment)).toList());
  }

  public TableFileSet withSegmentsClosed() {
    return withSegments(segments.stream().map(Segment::close).toList());
  }

  /**
   * Returns the folders of its versions, parts and segments, for the table or history with that id.
   */
  public Stream<Folder> folders(long id) {
    return Stream.of(
            versions.stream().map(version -> Folder.version(id, version.number())),
            parts.stream().map(part -> Folder.part(id, part.version(), part.id())),
            segments.stream().map(one -> Folder.segment(id, one.version(), one.id())))
        .flatMap(some -> some);
  }

  /** Guesses the number of rows, for which it takes two staged lines as one new row. */
  public long estimatedRows() {
    return baseRows() + unmergedLines() / 2;
  }

  public long baseRows() {
    return parts.stream().mapToLong(Part::rows).sum();
  }
}
