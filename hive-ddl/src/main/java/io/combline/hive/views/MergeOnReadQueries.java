package io.combline.hive.views;

import static java.util.stream.Collectors.joining;

import io.combline.core.model.Segment;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.hive.catalog.LineHeader;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.StoredTable.Role;
import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.sql.MergeOnReadQuery;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableScan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Says which files a live view or a merge reads, and how they map to today's columns. */
public final class MergeOnReadQueries {

  private MergeOnReadQueries() {}

  /** Reads segments that do not exist yet too, so that opening one changes no view. */
  public static MergeOnReadQuery live(Namespace namespace, long tableId, TableFileSet fileSet) {
    return of(
        namespace,
        tableId,
        fileSet,
        shownFields(fileSet.schema(), fileSet),
        store -> unmerged(fileSet));
  }

  /**
   * The parts, with as few staged lines as make them a state that the source had. A table that was
   * created or truncated may have been filled in the same transaction, and so never been empty.
   */
  public static MergeOnReadQuery merged(Namespace namespace, long tableId, TableFileSet fileSet) {
    boolean unmerged = fileSet.parts().isEmpty() && fileSet.mergedSegment() == 0;
    List<StoredField> fields = shownFields(fileSet.schema(), fileSet);
    long through = Math.max(fileSet.overlapThrough(), fileSet.validFrom());
    MergeOnReadQuery all =
        of(
            namespace,
            tableId,
            fileSet,
            fields,
            store -> unmerged(fileSet) + " AND seqno <= " + through);
    return (fileSet.overlapThrough() != 0 || unmerged) && !fileSet.segments().isEmpty()
        ? all
        : new MergeOnReadQuery(fields, all.key(), false, LineHeader.NAMES, all.bases(), List.of());
  }

  public static List<StoredField> shownFields(TableSchema schema, TableFileSet fileSet) {
    return StoredField.all(schema, column -> fileSet.rawColumns().contains(column.id()));
  }

  public static String unmerged(TableFileSet fileSet) {
    return "segment > " + fileSet.mergedSegment();
  }

  /** Reads exactly the file set's segments, and gives every column of a base table. */
  public static MergeOnReadQuery merge(Namespace namespace, long tableId, TableFileSet fileSet) {
    return of(
        namespace,
        tableId,
        fileSet,
        StoredField.all(fileSet.schema(), column -> true),
        MergeOnReadQueries::listed);
  }

  public static MergeOnReadQuery of(
      Namespace namespace,
      long tableId,
      TableFileSet fileSet,
      List<StoredField> fields,
      Function<TablePartitions, String> segmentFilter) {
    List<TableScan> bases = new ArrayList<>();
    List<TableScan> stagings = new ArrayList<>();
    for (TablePartitions store : TablePartitions.of(tableId, fileSet)) {
      boolean base = store.table().role() == Role.BASE;
      TableScan scan =
          new TableScan(
              namespace.qualified(store.table().name()),
              base ? listed(store) : segmentFilter.apply(store),
              !base,
              TableScan.map(fields, fileSet.schema(), store.schema(), UnaryOperator.identity()));
      (base ? bases : stagings).add(scan);
    }
    boolean partial = fileSet.segments().stream().anyMatch(Segment::partial);
    return new MergeOnReadQuery(
        fields, fileSet.schema().key(), partial, LineHeader.NAMES, bases, stagings);
  }

  public static String listed(TablePartitions store) {
    String column = store.table().partitionColumn();
    return store.partitions().isEmpty()
        ? column + " < 0"
        : store.partitions().stream()
            .map(String::valueOf)
            .collect(joining(", ", column + " IN (", ")"));
  }
}
