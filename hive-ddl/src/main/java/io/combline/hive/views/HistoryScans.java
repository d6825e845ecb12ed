package io.combline.hive.views;

import io.combline.core.model.History;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Segment;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.UncompactedChanges;
import io.combline.hive.catalog.LineHeader;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.StoredTable;
import io.combline.hive.catalog.StoredTable.Role;
import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.sql.FieldMapping;
import io.combline.hive.sql.MergeOnReadQuery;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableScan;
import io.combline.hive.sql.Templates;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Says where a history's lines are: in its parts, and in the files that it is fed. */
public record HistoryScans(Namespace namespace, History history) {
  /** Its own tables, and those of its uncompacted changes. */
  public List<TablePartitions> storedTables() {
    return Stream.concat(
            history.stored().versions().stream()
                .map(version -> store(version, history.stored().parts())),
            history.uncompacted().values().stream()
                .flatMap(
                    changes -> TablePartitions.of(changes.tableId(), changes.fileSet()).stream()))
        .toList();
  }

  /** Which of the files that it reads is lost or altered, if any is. */
  public Optional<String> damage() {
    return Stream.concat(
            Stream.of(history.stored()),
            history.uncompacted().values().stream().map(UncompactedChanges::fileSet))
        .flatMap(fileSet -> Stream.ofNullable(fileSet.damage()))
        .findFirst();
  }

  /** A version's table, with those of the parts that are its own. */
  public TablePartitions store(SchemaVersion version, List<Part> parts) {
    return new TablePartitions(
        new StoredTable(history.id(), version.number(), Role.BASE),
        version.schema(),
        parts.stream().filter(part -> part.version() == version.number()).map(Part::id).toList(),
        true);
  }

  /** Some parts' lines, with these fields of a schema. */
  public TableScan compacted(
      TablePartitions store, String condition, List<StoredField> fields, TableSchema schema) {
    return new TableScan(
        namespace.qualified(store.table().name()),
        MergeOnReadQueries.listed(store) + (condition.isEmpty() ? "" : " AND " + condition),
        false,
        TableScan.map(fields, schema, store.schema(), UnaryOperator.identity()));
  }

  /** A version's lines as they are, from its parts and from further layers. */
  public MergeOnReadQuery lines(
      SchemaVersion version, List<Part> parts, String condition, List<TableScan> more) {
    List<StoredField> fields = fields(version.schema());
    TableScan own = compacted(store(version, parts), condition, fields, version.schema());
    return new MergeOnReadQuery(
        fields,
        List.of(),
        false,
        LineHeader.NAMES,
        List.of(),
        Stream.concat(Stream.of(own), more.stream()).toList());
  }

  public static List<StoredField> fields(TableSchema schema) {
    return StoredField.all(schema, column -> true);
  }

  /**
   * The lines of a version that are not yet compacted.
   *
   * @param exactly whether to read only the segments that there are now
   */
  public List<TableScan> uncompactedFolders(SchemaVersion layout, boolean exactly) {
    List<TableScan> scans = new ArrayList<>();
    for (UncompactedChanges changes : history.uncompacted().values()) {
      Function<TablePartitions, String> segments =
          exactly
              ? MergeOnReadQueries::listed
              : store -> MergeOnReadQueries.unmerged(changes.fileSet());
      if (changes.opening() && fits(changes, changes.openingFileSet().schema(), layout)) {
        scans.addAll(opening(changes, layout, segments));
      }
      for (TablePartitions store :
          TablePartitions.of(
              changes.tableId(), changes.fileSet().withVersions(changes.laterVersions()))) {
        if (store.table().role() == Role.STAGING
            && fits(changes, store.schema(), layout)
            && !(exactly && store.partitions().isEmpty())) {
          String filter =
              segments.apply(store)
                  + " AND seqno > "
                  + changes.since()
                  + (changes.ended() ? " AND seqno <= " + changes.until() : "");
          scans.add(
              new TableScan(
                  namespace.qualified(store.table().name()),
                  filter,
                  true,
                  byPlace(layout, store.schema())));
        }
      }
    }
    return scans;
  }

  private static boolean fits(
      UncompactedChanges changes, TableSchema schema, SchemaVersion layout) {
    return changes.translate(schema).storedLike(layout.schema());
  }

  private List<TableScan> opening(
      UncompactedChanges changes,
      SchemaVersion layout,
      Function<TablePartitions, String> segments) {
    TableFileSet fileSet = changes.openingFileSet();
    MergeOnReadQuery rows =
        MergeOnReadQueries.of(
            namespace,
            changes.tableId(),
            fileSet,
            fields(fileSet.schema()),
            store -> segments.apply(store) + " AND seqno <= " + changes.since());
    Map<String, ?> variables = Map.of("query", rows, "seqno", changes.since());
    TableScan opening =
        new TableScan(
            Templates.render("history-opening", variables),
            "",
            false,
            byPlace(layout, fileSet.schema()));
    if (!changes.supersedes()) {
      return List.of(opening);
    }
    List<FieldMapping> nulls =
        fields(layout.schema()).stream()
            .map(field -> new FieldMapping(field, null, null, 0))
            .toList();
    return List.of(
        opening, new TableScan(Templates.call("truncateLine", changes.since()), "", false, nulls));
  }

  /** The table's fields and the history's differ only in their ids. */
  private static List<FieldMapping> byPlace(SchemaVersion layout, TableSchema ofTable) {
    List<StoredField> from = fields(ofTable);
    List<StoredField> to = fields(layout.schema());
    return IntStream.range(0, to.size())
        .mapToObj(i -> new FieldMapping(to.get(i), from.get(i), null, 0))
        .toList();
  }

  /** All that {@link #uncompactedFolders} depends on, unless it reads exactly. */
  public List<?> changesOutline() {
    return history.uncompacted().values().stream()
        .map(
            changes ->
                List.of(
                    changes.since(),
                    changes.until(),
                    changes.opening(),
                    changes.fileSet().mergedSegment(),
                    changes.fileSet().versions().stream().map(SchemaVersion::number).toList(),
                    changes.opening()
                        && changes.fileSet().segments().stream().anyMatch(Segment::partial)))
        .toList();
  }
}
