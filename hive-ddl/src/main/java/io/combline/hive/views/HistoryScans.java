package io.combline.hive.views;

import io.combline.core.model.History;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Segment;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeEncoding;
import io.combline.core.model.UncompactedChanges;
import io.combline.hive.catalog.LineHeader;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.StoredTableName;
import io.combline.hive.catalog.StoredTableName.Role;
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

/**
 * Builds the scans that read a history's lines. The compacted ones are in its own parts, and the
 * others are still in the files of its table.
 */
public record HistoryScans(Namespace namespace, History history) {
  /** Returns the history's own stored tables, and those that have its uncompacted changes. */
  public List<TablePartitions> storedTables() {
    return Stream.concat(
            history.stored().versions().stream()
                .map(version -> baseOf(version, history.stored().parts())),
            history.uncompacted().values().stream()
                .flatMap(
                    changes -> TablePartitions.of(changes.tableId(), changes.fileSet()).stream()))
        .toList();
  }

  /** Says which of the files that it reads is lost or altered, if any is. */
  public Optional<String> damage() {
    return Stream.concat(
            Stream.of(history.stored()),
            history.uncompacted().values().stream().map(UncompactedChanges::fileSet))
        .flatMap(fileSet -> Stream.ofNullable(fileSet.damage()))
        .findFirst();
  }

  /** Returns a version's base table, with those of the parts that belong to that version. */
  public TablePartitions baseOf(SchemaVersion version, List<Part> parts) {
    return new TablePartitions(
        new StoredTableName(history.id(), version.number(), Role.BASE),
        version.schema(),
        TimeEncoding.TEXT,
        parts.stream().filter(part -> part.version() == version.number()).map(Part::id).toList(),
        true);
  }

  /** Reads the lines of some parts, as these fields of a schema. */
  public TableScan compacted(
      TablePartitions stored, String condition, List<StoredField> fields, TableSchema schema) {
    return new TableScan(
        namespace.qualified(stored.table().name()),
        MergeOnReadQueries.listed(stored) + (condition.isEmpty() ? "" : " AND " + condition),
        false,
        TableScan.map(fields, schema, stored.schema(), UnaryOperator.identity()));
  }

  /** Returns a query for a version's lines as they are, from its parts and from further scans. */
  public MergeOnReadQuery lines(
      SchemaVersion version, List<Part> parts, String condition, List<TableScan> more) {
    List<StoredField> fields = fields(version.schema());
    TableScan own = compacted(baseOf(version, parts), condition, fields, version.schema());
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
   * Reads the lines of a version that are not yet compacted.
   *
   * @param exactly whether to read only the segments that exist now, and not future ones too
   */
  public List<TableScan> uncompacted(SchemaVersion version, boolean exactly) {
    List<TableScan> scans = new ArrayList<>();
    for (UncompactedChanges changes : history.uncompacted().values()) {
      Function<TablePartitions, String> segments =
          exactly
              ? MergeOnReadQueries::listed
              : stored -> MergeOnReadQueries.unmerged(changes.fileSet());
      if (changes.opening() && fits(changes, changes.openingFileSet().schema(), version)) {
        scans.addAll(opening(changes, version, segments));
      }
      for (TablePartitions stored :
          TablePartitions.of(
              changes.tableId(), changes.fileSet().withVersions(changes.laterVersions()))) {
        if (stored.table().role() == Role.STAGING
            && fits(changes, stored.schema(), version)
            && !(exactly && stored.ids().isEmpty())) {
          String filter =
              segments.apply(stored)
                  + " AND seqno > "
                  + changes.since()
                  + (changes.ended() ? " AND seqno <= " + changes.until() : "");
          scans.add(
              new TableScan(
                  namespace.qualified(stored.table().name()),
                  filter,
                  true,
                  byPosition(version, fields(stored.schema()))));
        }
      }
    }
    return scans;
  }

  private static boolean fits(
      UncompactedChanges changes, TableSchema schema, SchemaVersion version) {
    return changes.translate(schema).storedLike(version.schema());
  }

  /**
   * Reads the rows with which uncompacted changes begin, as inserts. If they replace earlier rows
   * of the history, a T line comes before them.
   */
  private List<TableScan> opening(
      UncompactedChanges changes,
      SchemaVersion version,
      Function<TablePartitions, String> segments) {
    TableFileSet fileSet = changes.openingFileSet();
    MergeOnReadQuery rows =
        MergeOnReadQueries.of(
            namespace,
            changes.tableId(),
            fileSet,
            fields(fileSet.schema()),
            stored -> segments.apply(stored) + " AND seqno <= " + changes.since());
    Map<String, ?> variables = Map.of("query", rows, "seqno", changes.since());
    TableScan opening =
        new TableScan(
            Templates.render("history-opening", variables),
            "",
            false,
            byPosition(version, rows.fields()));
    if (!changes.supersedes()) {
      return List.of(opening);
    }
    List<FieldMapping> nulls =
        fields(version.schema()).stream()
            .map(field -> new FieldMapping(field, null, null, 0))
            .toList();
    return List.of(
        opening, new TableScan(Templates.call("truncateLine", changes.since()), "", false, nulls));
  }

  /** Maps a table's fields to the history's, which differ only in their column ids. */
  private static List<FieldMapping> byPosition(SchemaVersion version, List<StoredField> from) {
    List<StoredField> to = fields(version.schema());
    return IntStream.range(0, to.size())
        .mapToObj(i -> new FieldMapping(to.get(i), from.get(i), null, 0))
        .toList();
  }

  /**
   * Returns all that {@link #uncompacted} depends on when it does not read exactly. A fingerprint
   * uses this, since building the scans renders templates.
   */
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
