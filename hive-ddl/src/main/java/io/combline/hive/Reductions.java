package io.combline.hive;

import static java.util.stream.Collectors.joining;

import io.combline.core.model.Segment;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.hive.StoredTable.Role;
import io.combline.hive.sql.Field;
import io.combline.hive.sql.Layer;
import io.combline.hive.sql.Reduction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Says which files a live view or a merge reads, and how they map to today's columns. */
final class Reductions {
  static final List<String> HEADER = List.of("op", "seqno", "row_id");

  private Reductions() {}

  /** Reads segments that do not exist yet too, so that opening one changes no view. */
  static Reduction live(Namespace namespace, long tableId, TableFileSet fileSet) {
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
  static Reduction merged(Namespace namespace, long tableId, TableFileSet fileSet) {
    boolean unmerged = fileSet.parts().isEmpty() && fileSet.mergedSegment() == 0;
    List<Field> fields = shownFields(fileSet.schema(), fileSet);
    long through = Math.max(fileSet.overlapThrough(), fileSet.validFrom());
    Reduction all =
        of(
            namespace,
            tableId,
            fileSet,
            fields,
            store -> unmerged(fileSet) + " AND seqno <= " + through);
    return (fileSet.overlapThrough() != 0 || unmerged) && !fileSet.segments().isEmpty()
        ? all
        : new Reduction(fields, all.key(), false, HEADER, all.bases(), List.of());
  }

  static List<Field> shownFields(TableSchema schema, TableFileSet fileSet) {
    return Field.all(schema, column -> fileSet.rawColumns().contains(column.id()));
  }

  static String unmerged(TableFileSet fileSet) {
    return "segment > " + fileSet.mergedSegment();
  }

  /** Reads exactly the file set's segments, and gives every column of a base table. */
  static Reduction merge(Namespace namespace, long tableId, TableFileSet fileSet) {
    return of(
        namespace,
        tableId,
        fileSet,
        Field.all(fileSet.schema(), column -> true),
        Reductions::listed);
  }

  static Reduction of(
      Namespace namespace,
      long tableId,
      TableFileSet fileSet,
      List<Field> fields,
      Function<Store, String> segmentFilter) {
    List<Layer> bases = new ArrayList<>();
    List<Layer> stagings = new ArrayList<>();
    for (Store store : Store.of(tableId, fileSet)) {
      boolean base = store.table().role() == Role.BASE;
      Layer layer =
          new Layer(
              namespace.qualified(store.table().name()),
              base ? listed(store) : segmentFilter.apply(store),
              !base,
              Layer.map(fields, fileSet.schema(), store.schema(), UnaryOperator.identity()));
      (base ? bases : stagings).add(layer);
    }
    boolean partial = fileSet.segments().stream().anyMatch(Segment::partial);
    return new Reduction(fields, fileSet.schema().key(), partial, HEADER, bases, stagings);
  }

  static String listed(Store store) {
    String column = store.table().partitionColumn();
    return store.partitions().isEmpty()
        ? column + " < 0"
        : store.partitions().stream()
            .map(String::valueOf)
            .collect(joining(", ", column + " IN (", ")"));
  }
}
