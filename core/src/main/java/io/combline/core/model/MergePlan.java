package io.combline.core.model;

import java.util.List;
import java.util.stream.LongStream;

/**
 * One attempt to fold a table's closed segments into its base.
 *
 * @param input the parts to rewrite and the segments to fold into them, all closed. No other part
 *     has a key that the segments change
 * @param throughSegment no segment of the input is later, and every segment left out is
 * @param throughSeqno no line of the input is later, and every line left out is
 * @param newPart the first part to write, in the input's newest version
 * @param splitPoints the key at which each further part begins, in order and as {@link SortKey}
 *     spells it. In a partitioned table each split point begins with a period, and has no key if
 *     the part is that period's first. The first part then takes the rows of all earlier periods
 */
public record MergePlan(
    long tableId,
    TableFileSet input,
    long throughSegment,
    long throughSeqno,
    long newPart,
    List<List<String>> splitPoints) {
  public MergePlan {
    splitPoints = List.copyOf(splitPoints);
  }

  /** Returns the new parts' folders, whose ids are consecutive. */
  public List<Folder> outputs() {
    return LongStream.rangeClosed(newPart, newPart + splitPoints.size())
        .mapToObj(id -> Folder.part(tableId, input.newest().number(), id))
        .toList();
  }

  /** Returns the period of one of the new parts. */
  public String periodOf(long part) {
    return part == newPart || input.partitioning().isEmpty()
        ? Partitioning.MIXED
        : splitPoints.get((int) (part - newPart) - 1).get(0);
  }

  /** Returns a plan that rewrites only some of these parts, and into other new ones. */
  public MergePlan narrowed(
      List<Part> parts, long firstNewPart, List<List<String>> newSplitPoints) {
    return new MergePlan(
        tableId,
        input.withParts(parts),
        throughSegment,
        throughSeqno,
        firstNewPart,
        newSplitPoints);
  }

  /** Returns the line that tells the user that this merge is done. */
  public String report(Table table) {
    String rewritten =
        input
            .partitioning()
            .map(by -> "Partitioned %s by %s".formatted(table.label(), by.unit()))
            .orElse("Removed the partitions of " + table.label());
    return input.needsRepartitioning()
        ? rewritten
        : "Merged %,d staged lines of %s".formatted(input.unmergedLines(), table.label());
  }
}
