package io.combline.extractor.postgres.ddl;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.extractor.common.Columns;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.PgTable;
import io.combline.extractor.postgres.schema.PgType;
import io.combline.extractor.postgres.schema.Relation;
import io.combline.extractor.postgres.schema.TableDescription;
import io.combline.extractor.postgres.value.ValueDecoder;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Compares a followed table's stored schema with the catalog, and decides whether its copy is still
 * right. The log has no DDL, so the steps between two polls of the catalog are unknown. A
 * difference is therefore accepted only if no series of steps that changes values could have left
 * it.
 */
public final class SchemaDiff {
  /** Asks the server whether a partition has no rows. */
  public interface PartitionProbe {
    boolean isEmpty(Relation partition) throws SQLException;
  }

  private final TableSchema before;
  private final TableDescription now;
  private final TableSchema described;
  private final CatalogFingerprint was;
  private final CatalogFingerprint is;

  public SchemaDiff(TableSchema before, TableDescription now) {
    this.before = before;
    this.now = now;
    this.described = now.schema();
    this.was = CatalogFingerprint.of(before);
    this.is = CatalogFingerprint.of(now);
  }

  /** Returns why the table must be copied again, or empty if it need not be. */
  public Optional<String> reasonToRecopy(PartitionProbe partitions) throws SQLException {
    Optional<String> reason = identityChange().or(this::columnChange);
    return reason.isPresent() ? reason : partitionChange(partitions);
  }

  private Optional<String> identityChange() {
    if (was.oid() != is.oid()) {
      return Optional.of("another table took its name");
    }
    if (!was.key().equals(is.key()) || !before.key().equals(described.key())) {
      return Optional.of("its key or replica identity changed");
    }
    return described
        .unlogged()
        .or(
            () ->
                when(
                    !was.published().equals(is.published()),
                    "it may have been out of the publication for a while"));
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
      if (old(column).filter(old -> !holdsSameValues(old, column)).isPresent()) {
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
    if (!was.files().equals(is.files())
        && (!was.columnRows().equals(is.columnRows()) || (generated && is.partitioned()))) {
      return Optional.of("it may have been rewritten");
    }
    // A partition's columns are matched by name, and names may have been swapped and swapped back.
    if (is.partitioned()
        && now.table().attributes().stream()
            .anyMatch(
                one ->
                    !added.contains(one)
                        && !was.columnRows().contains(CatalogFingerprint.entry(one)))) {
      return Optional.of("one of its columns was altered");
    }
    return added.stream()
        .filter(
            one ->
                !one.missingKnown()
                    || one.missing()
                        .filter(text -> ValueDecoder.needsRaw(one.type().inHive(), text))
                        .isPresent())
        .findFirst()
        .map(one -> "its new column " + one.name() + " has a default that needs a copy");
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

  /**
   * Returns whether a column's stored values mean the same as before, given that the table was not
   * rewritten.
   */
  private static boolean holdsSameValues(Column old, Column column) {
    boolean toText =
        String.valueOf(PgType.VARCHAR).equals(old.attributes().get(CatalogFingerprint.TYPE))
            && String.valueOf(PgType.TEXT).equals(column.attributes().get(CatalogFingerprint.TYPE));
    return old.type().equals(column.type())
        && (toText || old.attributes().equals(column.attributes()));
  }

  private Optional<String> partitionChange(PartitionProbe partitions) throws SQLException {
    if (!is.partitions().containsAll(was.partitions())) {
      return Optional.of("a partition was detached or dropped");
    }
    for (Relation part : now.table().descendants()) {
      // The catalog does not say whether a new partition got its rows before or after it was
      // attached. Only the later ones are in the log.
      if (!was.partitions().contains(CatalogFingerprint.entry(part)) && !partitions.isEmpty(part)) {
        return Optional.of("its new partition " + part.name().table() + " may have come with rows");
      }
    }
    return Optional.empty();
  }

  private static Optional<String> when(boolean condition, String reason) {
    return condition ? Optional.of(reason) : Optional.empty();
  }

  /** Returns the table's new schema. It is valid only if there is no {@link #reasonToRecopy}. */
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
    return new TableSchema(
        described.name(),
        described.comment(),
        described.columns().stream().map(one -> Columns.filled(one, fills.get(one.id()))).toList(),
        described.key(),
        described.uniqueKeys(),
        described.foreignKeys(),
        described.lastColumnId(),
        false,
        described.attributes());
  }
}
