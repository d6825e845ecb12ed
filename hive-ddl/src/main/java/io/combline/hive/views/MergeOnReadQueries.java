package io.combline.hive.views;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.combline.core.model.Column;
import io.combline.core.model.LineStatistics;
import io.combline.core.model.Part;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeEncoding;
import io.combline.hive.catalog.LineHeader;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.StoredTableName;
import io.combline.hive.catalog.StoredTableName.Role;
import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.sql.KeyRanges;
import io.combline.hive.sql.MergeOnReadQuery;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableScan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Builds the queries of live views, merged views and merges. They differ in the files that they
 * read.
 */
public final class MergeOnReadQueries {

  private MergeOnReadQueries() {}

  /**
   * Builds a live view's query. It also reads segments that do not exist yet, so that a new segment
   * changes no view.
   */
  public static MergeOnReadQuery live(Namespace namespace, long tableId, TableFileSet fileSet) {
    UntouchedParts untouched = UntouchedParts.of(fileSet);
    Set<Part> apart = Set.copyOf(untouched.parts());
    TableFileSet touched =
        fileSet.withParts(fileSet.parts().stream().filter(part -> !apart.contains(part)).toList());
    MergeOnReadQuery query = shown(namespace, tableId, touched, unmerged(fileSet));
    TableFileSet rest = fileSet.withParts(untouched.parts());
    return new MergeOnReadQuery(
        query.fields(),
        query.key(),
        new LineStatistics(query.partial(), query.lines().onlyInserts(), untouched.lowestKey()),
        query.header(),
        withKeyRanges(namespace, tableId, touched, query.bases()),
        apart.isEmpty()
            ? List.of()
            : withKeyRanges(namespace, tableId, rest, shown(namespace, tableId, rest, "").bases()),
        query.stagings(),
        ViewCost.fitsMapJoin(fileSet));
  }

  /**
   * Only a key that is stored in today's type gets ranges, since Hive cannot see through a cast.
   */
  private static List<TableScan> withKeyRanges(
      Namespace namespace, long tableId, TableFileSet fileSet, List<TableScan> bases) {
    if (fileSet.parts().size() < 2 || !SortKey.beginsWithNumber(fileSet)) {
      return bases;
    }
    Column first = fileSet.schema().keyColumns().get(0);
    Map<String, List<Part>> partsByTable =
        fileSet.parts().stream()
            .filter(
                part ->
                    fileSet
                        .version(part.version())
                        .schema()
                        .column(first.id())
                        .type()
                        .equals(first.type()))
            .collect(
                groupingBy(
                    part ->
                        namespace.qualified(
                            new StoredTableName(tableId, part.version(), Role.BASE).name())));
    return bases.stream()
        .map(
            scan ->
                KeyRanges.of(partsByTable.getOrDefault(scan.table(), List.of()), first.type())
                    .map(scan::withKeyRanges)
                    .orElse(scan))
        .toList();
  }

  /** Builds a query of the fields that readers get. */
  private static MergeOnReadQuery shown(
      Namespace namespace, long tableId, TableFileSet fileSet, String lineFilter) {
    MergeOnReadQuery query =
        of(
            namespace,
            tableId,
            fileSet,
            shownFields(fileSet.schema(), fileSet),
            stored -> lineFilter);
    return PeriodColumn.of(fileSet)
        .map(period -> period.addTo(query, namespace, tableId))
        .orElse(query);
  }

  /**
   * Builds a merged view's query. It reads the parts, and as few staged lines as make them a state
   * that the source had. A table that was created or truncated may have been filled in the same
   * transaction, so even its empty base may not be such a state.
   */
  public static MergeOnReadQuery merged(Namespace namespace, long tableId, TableFileSet fileSet) {
    boolean unmerged = fileSet.parts().isEmpty() && fileSet.mergedSegment() == 0;

    long through = Math.max(fileSet.overlapThrough(), fileSet.validFrom());
    MergeOnReadQuery all =
        shown(namespace, tableId, fileSet, unmerged(fileSet) + " AND seqno <= " + through);
    return (fileSet.overlapThrough() != 0 || unmerged) && !fileSet.segments().isEmpty()
        ? all
        : new MergeOnReadQuery(
            all.fields(), all.key(), false, LineHeader.NAMES, all.bases(), List.of());
  }

  /** Readers see a raw field only once its column has had a value that needs it. */
  public static List<StoredField> shownFields(TableSchema schema, TableFileSet fileSet) {
    return StoredField.all(schema, column -> fileSet.rawColumns().contains(column.id()));
  }

  /** Returns the condition for all segments that are not merged, present and future. */
  public static String unmerged(TableFileSet fileSet) {
    return "segment > " + fileSet.mergedSegment();
  }

  /**
   * Builds a merge's query. It reads exactly these segments, and gives every column of a base
   * table.
   */
  public static MergeOnReadQuery merge(Namespace namespace, long tableId, TableFileSet fileSet) {
    return of(
        namespace,
        tableId,
        fileSet,
        StoredField.all(fileSet.schema(), column -> true),
        MergeOnReadQueries::listed);
  }

  /** Builds a query that gives the chosen fields as the file set's newest parts hold them. */
  public static MergeOnReadQuery of(
      Namespace namespace,
      long tableId,
      TableFileSet fileSet,
      List<StoredField> chosen,
      Function<TablePartitions, String> segmentFilter) {
    TimeEncoding times = fileSet.newest().layout().times();
    List<StoredField> fields = chosen.stream().map(field -> field.encoded(times)).toList();
    List<TableScan> bases = new ArrayList<>();
    List<TableScan> stagings = new ArrayList<>();
    for (TablePartitions stored : TablePartitions.of(tableId, fileSet)) {
      // A version takes no more lines once there is a newer one, and even an empty table costs a
      // query time.
      if (stored.ids().isEmpty() && stored.table().version() != fileSet.newest().number()) {
        continue;
      }
      boolean base = stored.table().role() == Role.BASE;
      TableScan scan =
          new TableScan(
              namespace.qualified(stored.table().name()),
              base ? listed(stored) : segmentFilter.apply(stored),
              !base,
              TableScan.map(
                  fields,
                  fileSet.schema(),
                  stored.schema(),
                  field -> field.encoded(stored.times())));
      (base ? bases : stagings).add(scan);
    }
    LineStatistics staged = LineStatistics.of(fileSet.segments());
    List<Integer> key = fileSet.schema().key();
    // An insert replaces a row that has its key, so only a table without one gains from having no
    // deletes.
    LineStatistics assumed =
        new LineStatistics(staged.partial(), key.isEmpty() && staged.onlyInserts(), Long.MIN_VALUE);
    return new MergeOnReadQuery(
        fields, key, assumed, LineHeader.NAMES, bases, List.of(), stagings, false);
  }

  /** Returns the condition for exactly these partitions. */
  public static String listed(TablePartitions stored) {
    String column = stored.table().partitionColumn();
    return stored.ids().isEmpty()
        ? column + " < 0"
        : stored.ids().stream().map(String::valueOf).collect(joining(", ", column + " IN (", ")"));
  }
}
