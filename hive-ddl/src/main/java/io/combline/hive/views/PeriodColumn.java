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
        query.partial(),
        query.header(),
        query.bases().stream()
            .flatMap(scan -> baseScans(scan, partsByTable.getOrDefault(scan.table(), List.of())))
            .toList(),
        query.stagings().stream().map(scan -> withPeriod(scan, "", null)).toList());
  }

  /** The parts without a period get a scan of their own, which no filter can skip. */
  private Stream<TableScan> baseScans(TableScan scan, List<Part> parts) {
    List<Part> known =
        parts.stream()
            .filter(part -> part.hasPeriod() && !fileSet.hasOldPartitioning(part))
            .toList();
    if (known.isEmpty()) {
      return Stream.of(withPeriod(scan, "", null));
    }
    PeriodLookup lookup = PeriodLookup.of(known);
    if (known.size() == parts.size()) {
      return Stream.of(withPeriod(scan, "", lookup));
    }
    String mixed =
        parts.stream()
            .filter(part -> !part.hasPeriod())
            .map(part -> Long.toString(part.id()))
            .collect(Collectors.joining(", ", "(", ")"));
    return Stream.of(
        withPeriod(scan, " AND part NOT IN " + mixed, lookup),
        withPeriod(scan, " AND part IN " + mixed, null));
  }

  private TableScan withPeriod(TableScan scan, String condition, @Nullable PeriodLookup lookup) {
    return new TableScan(
        scan.table(), scan.filter() + condition, scan.base64(), appendTo(scan.mappings(), lookup));
  }

  /** Adds the period's mapping to those of the other fields. */
  List<FieldMapping> appendTo(List<FieldMapping> mappings, @Nullable PeriodLookup lookup) {
    FieldMapping time =
        mappings.stream()
            .filter(one -> one.field().columnId() == partitioning.columnId())
            .findFirst()
            .orElseThrow();
    FieldMapping period =
        FieldMapping.ofPeriod(
            new PeriodMapping(time.asText(), partitioning.unit().toString(), lookup));
    return Stream.concat(mappings.stream(), Stream.of(period)).toList();
  }
}
