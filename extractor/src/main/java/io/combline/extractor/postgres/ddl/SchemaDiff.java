package io.combline.extractor.postgres.ddl;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.extractor.common.Columns;
import io.combline.extractor.postgres.partition.PartitionDiff;
import io.combline.extractor.postgres.partition.PartitionProbe;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.PgTable;
import io.combline.extractor.postgres.schema.PgType;
import io.combline.extractor.postgres.schema.RemovedPartition;
import io.combline.extractor.postgres.schema.StoredPartition;
import io.combline.extractor.postgres.schema.TableDescription;
import io.combline.extractor.postgres.value.ValueDecoder;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares a followed table's stored schema with the catalog, and decides whether its copy is still
 * right. The log has no DDL, so the steps between two polls of the catalog are unknown. A
 * difference is therefore accepted only if no series of steps that changes values could have left
 * it.
 */
public final class SchemaDiff {
  /**
   * The attribute of an enum column whose logged values must be checked until the log has reached
   * the poll. It lists the catalog rows of the labels that were added.
   */
  public static final String NEW_LABELS = "newLabels";

  /** Stands for all labels there, in a column that is itself new. */
  public static final String ALL_LABELS = "*";

  private final TableSchema before;
  private final TableDescription now;
  private final TableSchema described;
  private final CatalogFingerprint was;
  private final CatalogFingerprint is;
  private final PartitionDiff partitions;

  public SchemaDiff(TableSchema before, TableDescription now) {
    this.before = before;
    this.now = now;
    this.described = now.schema();
    this.was = CatalogFingerprint.of(before);
    this.is = CatalogFingerprint.of(now);
    this.partitions = new PartitionDiff(was, RemovedPartition.of(before), is, now.table());
  }

  /**
   * Returns why the table must be copied again, or empty if it need not be. The other methods may
   * be called only after an empty result.
   *
   * @param end gives a log position after the poll
   */
  public Optional<String> reasonToRecopy(PartitionProbe probe, LongSupplier end)
      throws SQLException {
    Optional<String> reason = identityChange().or(this::columnChange);
    if (reason.isEmpty()) {
      reason = partitions.resolve(probe, end);
    }
    return reason.or(this::unknownFill);
  }

  private Optional<String> identityChange() {
    if (was.oid() != is.oid()) {
      return Optional.of("another table took its name");
    }
    boolean sameIndex =
        !is.partitioned() && !was.keyFile().isEmpty() && was.keyFile().equals(is.keyFile());
    if (!(was.key().equals(is.key()) || sameIndex) || !before.key().equals(described.key())) {
      return Optional.of("its key or replica identity changed");
    }
    return described.unlogged().or(() -> now.missedChanges(before));
  }

  private Optional<String> columnChange() {
    List<PgTable.Attribute> added = added();
    int kept = described.columns().size() - added.size();
    boolean dropped = kept < before.columns().size();
    // Rows in the log have no column ids, so old and new rows can only be told apart by their
    // number of columns.
    if (described.lastColumnId() != before.lastColumnId() + added.size()
        || (dropped && !added.isEmpty())) {
      return Optional.of("columns were both added and dropped");
    }
    if (described.columns().stream()
        .anyMatch(column -> column.id() <= before.lastColumnId() && old(column).isEmpty())) {
      return Optional.of("a column is no longer excluded");
    }
    if (before.key().isEmpty() && (dropped || !added.isEmpty())) {
      return Optional.of("its columns changed, and it has no key");
    }
    for (Column column : described.columns()) {
      if (old(column).filter(old -> !new ColumnChange(old, column).keepsValues()).isPresent()) {
        return Optional.of("the type of its column " + column.name() + " changed");
      }
    }
    if (!was.money().isEmpty() && !is.money().isEmpty() && !was.money().equals(is.money())) {
      return Optional.of("the server's lc_monetary changed");
    }
    // A rewrite gives the table a new file and writes a column's catalog row. TRUNCATE and VACUUM
    // FULL also give it a new file, but write no such row.
    boolean generated =
        now.table().attributes().stream().anyMatch(one -> !one.generated().isEmpty());
    boolean newFiles =
        !was.files().equals(is.files()) && (!is.partitioned() || partitions.mayHaveNewFiles());
    if (newFiles
        && (!was.columnRows().equals(is.columnRows()) || (generated && is.partitioned()))) {
      return Optional.of("it may have been rewritten");
    }
    if (is.partitioned() && mayHaveTradedNames()) {
      return Optional.of("two of its columns may have traded names");
    }
    return Optional.empty();
  }

  /** An attached table may have a value of its own for the rows from before a column was added. */
  private Optional<String> unknownFill() {
    return added().stream()
        .filter(one -> !one.missingKnown() || (one.missing().isPresent() && partitions.attached()))
        .findFirst()
        .map(one -> "its new column " + one.name() + " has a default that needs a copy");
  }

  /**
   * A partition's columns are matched by name and type, so nothing would show that two of one type
   * had each other's names for a while.
   */
  private boolean mayHaveTradedNames() {
    Set<Integer> touched = new HashSet<>();
    for (PgTable.Attribute one : now.table().attributes()) {
      boolean sameName =
          before.has(one.number()) && before.column(one.number()).name().equals(one.name());
      if (!sameName || !was.columnRows().contains(CatalogFingerprint.entry(one))) {
        touched.add(one.number());
      }
    }
    List<Column> suspects =
        Stream.concat(
                described.columns().stream().filter(one -> touched.contains(one.id())),
                before.columns().stream().filter(one -> !described.has(one.id())))
            .toList();
    return suspects.stream()
        .filter(one -> before.has(one.id()) && described.has(one.id()))
        .anyMatch(
            one ->
                suspects.stream()
                    .anyMatch(other -> other.id() != one.id() && family(other) == family(one)));
  }

  private static long family(Column column) {
    return PgType.family(CatalogFingerprint.type(column));
  }

  private List<PgTable.Attribute> added() {
    Set<Integer> copied = described.columns().stream().map(Column::id).collect(Collectors.toSet());
    return now.table().attributes().stream()
        .filter(one -> one.number() > before.lastColumnId() && copied.contains(one.number()))
        .toList();
  }

  private Optional<Column> old(Column column) {
    return before.columns().stream().filter(old -> old.id() == column.id()).findFirst();
  }

  /** Returns the partitions as {@link #atOnce} stores them. */
  public List<StoredPartition> partitions() {
    return partitions.toStore();
  }

  /**
   * Returns the schema that must take effect before the next transaction. It has the old columns,
   * so that it fits the rows that the log has from before the change.
   */
  public TableSchema atOnce() {
    Map<String, String> attributes =
        RemovedPartition.store(partitions.removed(), described.attributes());
    attributes.putAll(CatalogFingerprint.attributeOf(partitions.toStore()));
    List<Column> columns =
        before.columns().stream()
            .map(
                old ->
                    described.has(old.id())
                        ? new ColumnChange(old, described.column(old.id())).widened()
                        : old)
            .toList();
    return reshape(described, columns, before.lastColumnId(), attributes);
  }

  /**
   * Returns a schema for rows that no longer fit the present one. Columns may have been added one
   * by one, so it has only as many of the new ones as those rows have.
   *
   * @param next a result of {@link #after}
   */
  public static TableSchema towards(TableSchema next, TableSchema present, int columnCount) {
    List<Column> columns = new ArrayList<>();
    for (Column column : next.columns()) {
      if (present.has(column.id())) {
        String labels = present.column(column.id()).attributes().get(NEW_LABELS);
        columns.add(labels == null ? column : Columns.plus(column, NEW_LABELS, labels));
      } else if (columns.size() < columnCount) {
        columns.add(
            ColumnChange.labels(column).isEmpty()
                ? column
                : Columns.plus(column, NEW_LABELS, ALL_LABELS));
      }
    }
    int lastId = columns.stream().mapToInt(Column::id).reduce(present.lastColumnId(), Math::max);
    return reshape(next, columns, lastId, present.attributes());
  }

  private static TableSchema reshape(
      TableSchema table, List<Column> columns, int lastColumnId, Map<String, String> attributes) {
    Set<Integer> ids = columns.stream().map(Column::id).collect(Collectors.toSet());
    return new TableSchema(
        table.name(),
        table.comment(),
        columns,
        table.key(),
        table.uniqueKeys().stream().filter(key -> ids.containsAll(key.columns())).toList(),
        table.foreignKeys(),
        lastColumnId,
        false,
        attributes);
  }

  /** Returns the schema that the table has once the log has reached the poll. */
  public TableSchema after() {
    Map<Integer, String> fills = new HashMap<>();
    before
        .columns()
        .forEach(
            old -> Optional.ofNullable(old.fill()).ifPresent(fill -> fills.put(old.id(), fill)));
    added()
        .forEach(
            one ->
                one.missing()
                    .ifPresent(
                        text ->
                            fills.put(
                                one.number(), ValueDecoder.toStaging(one.type().inHive(), text))));
    return reshape(
        described,
        described.columns().stream().map(one -> Columns.filled(one, fills.get(one.id()))).toList(),
        described.lastColumnId(),
        described.attributes());
  }
}
