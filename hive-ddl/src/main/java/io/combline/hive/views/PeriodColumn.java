package io.combline.hive.views;

import io.combline.core.model.Column;
import io.combline.core.model.NameRule;
import io.combline.core.model.Part;
import io.combline.core.model.Partitioning;
import io.combline.core.model.PublishedName;
import io.combline.core.model.TableFileSet;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.StoredTableName;
import io.combline.hive.sql.FieldMapping;
import io.combline.hive.sql.MergeOnReadQuery;
import io.combline.hive.sql.PeriodLookup;
import io.combline.hive.sql.PeriodMapping;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableDeclaration;
import io.combline.hive.sql.TableScan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The last column of a partitioned table's views, such as {@code created_at_month}. A row of the
 * base takes its value from the id of its part, so Hive reads only the parts that a filter on it
 * can match. Any other row works it out from its time.
 */
public record PeriodColumn(TableFileSet fileSet, Partitioning partitioning) {
  /** The result is empty unless the table is partitioned. */
  public static Optional<PeriodColumn> of(TableFileSet fileSet) {
    return fileSet.partitioning().map(partitioning -> new PeriodColumn(fileSet, partitioning));
  }

  /** Returns its name in Hive, which gives way to those of the source's columns. */
  public String name(PublishedName table) {
    Map<String, String> names =
        NameRule.withColumns(table, fileSet.schema().columns().stream().map(Column::name).toList())
            .columns();
    String wanted = names.get(time().name()) + "_" + partitioning.unit();
    return Objects.requireNonNull(
        NameRule.columnNames(List.of(wanted), Set.copyOf(names.values())).get(wanted));
  }

  private Column time() {
    return fileSet.schema().column(partitioning.columnId());
  }

  TableDeclaration.DeclaredColumn declaration(PublishedName table) {
    return new TableDeclaration.DeclaredColumn(
        StoredField.PERIOD.named(name(table)),
        "The partition: the first day of the %s of %s"
            .formatted(partitioning.unit(), time().name()));
  }

  /** Returns a query of the table's files with the period as one more field. */
  MergeOnReadQuery addTo(MergeOnReadQuery query, Namespace namespace, long tableId) {
    Map<String, List<Part>> partsByTable =
        fileSet.parts().stream()
            .collect(
                Collectors.groupingBy(
                    part ->
                        namespace.qualified(
                            new StoredTableName(tableId, part.version(), StoredTableName.Role.BASE)
                                .name())));
    return new MergeOnReadQuery(
        Stream.concat(query.fields().stream(), Stream.of(StoredField.PERIOD)).toList(),
        query.key(),
        query.lines(),
        query.header(),
        query.bases().stream()
            .flatMap(scan -> baseScans(scan, partsByTable.getOrDefault(scan.table(), List.of())))
            .toList(),
        List.of(),
        query.stagings().stream().map(scan -> byTime(scan, "")).toList(),
        query.mapJoin());
  }

  /**
   * Gives a scan of their own to the parts without a period, which no filter can skip. The parts
   * without a time get one too, since Hive reads a partition for which a filter gives NULL.
   */
  private Stream<TableScan> baseScans(TableScan scan, List<Part> parts) {
    List<Part> mixed = new ArrayList<>();
    List<Part> noTime = new ArrayList<>();
    List<Part> dated = new ArrayList<>();
    for (Part part : parts) {
      if (!part.hasPeriod() || fileSet.hasOldPartitioning(part)) {
        mixed.add(part);
      } else {
        (part.period().equals(Partitioning.NO_TIME) ? noTime : dated).add(part);
      }
    }
    if (noTime.isEmpty() && dated.isEmpty()) {
      return Stream.of(byTime(scan, ""));
    }

    List<TableScan> scans = new ArrayList<>();
    FieldMapping time = timeIn(scan.mappings());
    if (!dated.isEmpty()) {
      List<Part> others = Stream.concat(mixed.stream(), noTime.stream()).toList();
      scans.add(
          withPeriod(
              scan,
              others.isEmpty() ? "" : condition("NOT IN", others),
              time,
              PeriodLookup.of(dated)));
    }
    if (!noTime.isEmpty()) {
      scans.add(
          withPeriod(
              scan, condition("IN", noTime), new FieldMapping(time.field(), null, null, 0), null));
    }
    if (!mixed.isEmpty()) {
      scans.add(byTime(scan, condition("IN", mixed)));
    }
    return scans.stream();
  }

  private static String condition(String operator, List<Part> parts) {
    return parts.stream()
        .map(part -> Long.toString(part.id()))
        .collect(Collectors.joining(", ", " AND part " + operator + " (", ")"));
  }

  private TableScan byTime(TableScan scan, String condition) {
    return withPeriod(scan, condition, timeIn(scan.mappings()), null);
  }

  private TableScan withPeriod(
      TableScan scan, String condition, FieldMapping time, @Nullable PeriodLookup lookup) {
    return new TableScan(
        scan.table(),
        scan.filter() + condition,
        scan.base64(),
        append(scan.mappings(), time, lookup));
  }

  /** Adds the period to the other fields' mappings, as worked out from the time. */
  List<FieldMapping> appendTo(List<FieldMapping> mappings) {
    return append(mappings, timeIn(mappings), null);
  }

  private List<FieldMapping> append(
      List<FieldMapping> mappings, FieldMapping time, @Nullable PeriodLookup lookup) {
    PeriodMapping period = new PeriodMapping(time.asText(), partitioning.unit().toString(), lookup);
    return Stream.concat(mappings.stream(), Stream.of(FieldMapping.ofPeriod(period))).toList();
  }

  private FieldMapping timeIn(List<FieldMapping> mappings) {
    return mappings.stream()
        .filter(one -> one.field().columnId() == partitioning.columnId())
        .findFirst()
        .orElseThrow();
  }
}
