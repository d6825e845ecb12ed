package io.combline.iceberg.table;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.NameRule;
import io.combline.core.model.Partitioning;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundTerm;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Works out the schema and the partitioning that a table should have, and stages them. */
public final class SchemaEvolution {
  private final TableFileSet fileSet;
  private final TableSchema source;
  private final PublishedName names;
  private final Schema before;

  /** Is null if the table's rows are replaced, and its fields are then matched by name. */
  private final @Nullable TableLayout kept;

  private final List<Types.NestedField> fields = new ArrayList<>();
  private final List<Integer> columnIds = new ArrayList<>();
  private final TableLayout layout;
  private int lastFieldId;
  private boolean needsRewrite;

  private SchemaEvolution(Table table, Schema before, int lastFieldId, @Nullable TableLayout kept) {
    this.fileSet = table.requireServed();
    this.source = fileSet.schema();
    this.names = withoutMetadataNames(Objects.requireNonNull(table.publishedName()));
    this.before = before;
    this.lastFieldId = lastFieldId;
    this.kept = kept;
    boolean identifiable = source.keyColumns().stream().allMatch(this::canIdentify);
    Set<Integer> identifiers = new HashSet<>();
    for (Column column : source.columns()) {
      boolean identifies = identifiable && source.key().contains(column.id());
      int id = add(column.id(), nameOf(column), IcebergTypes.of(column.type()), column, identifies);
      if (identifies) {
        identifiers.add(id);
      }
    }
    for (Column column : source.columns()) {
      if (hasRawField(column)) {
        add(
            -column.id(),
            nameOf(column) + NameRule.RAW_SUFFIX,
            Types.StringType.get(),
            column,
            false);
      }
    }
    // A dropped field stays in the files, and this one may have been dropped for being private.
    needsRewrite |=
        kept != null && source.declared() != null && !columnIds.containsAll(kept.columnIds());
    this.layout = new TableLayout(new Schema(fields, identifiers), List.copyOf(columnIds));
  }

  /** Returns the schema of a table that does not exist yet. */
  public static Schema ofNewTable(Table table) {
    return new SchemaEvolution(table, new Schema(), 0, null).layout.schema();
  }

  public static SchemaEvolution replacingRows(Table table, TableMetadata present) {
    return new SchemaEvolution(table, present.schema(), present.lastColumnId(), null);
  }

  public static SchemaEvolution keepingRows(
      Table table, TableMetadata present, TableLayout layout) {
    SchemaEvolution change =
        new SchemaEvolution(table, present.schema(), present.lastColumnId(), layout);
    change.needsRewrite |= !change.hasPartitioning(present.spec());
    return change;
  }

  /** Readers fail on a column that has the name of one of Iceberg's own, such as _deleted. */
  private static PublishedName withoutMetadataNames(PublishedName names) {
    return NameRule.afterHeader(
        names,
        names.columns().values().stream()
            .filter(MetadataColumns::isMetadataColumn)
            .collect(Collectors.toSet()));
  }

  private String nameOf(Column column) {
    return Objects.requireNonNull(names.columns().get(column.name()));
  }

  /** Iceberg allows neither NULL nor a floating-point number in an identifier field. */
  private boolean canIdentify(Column column) {
    ColumnType.Kind kind = column.type().kind();
    return !column.nullable()
        && !hasRawField(column)
        && kind != ColumnType.Kind.FLOAT
        && kind != ColumnType.Kind.DOUBLE;
  }

  private boolean hasRawField(Column column) {
    return column.type().mayNeedRaw()
        && (fileSet.rawColumns().contains(column.id())
            || column.hasRawFill()
            || (kept != null && kept.field(-column.id()).isPresent()));
  }

  /** Adds a field, which keeps its id if Iceberg can read its old files as the new type. */
  private int add(
      int columnId, String name, Type.PrimitiveType type, Column column, boolean required) {
    Optional<Types.NestedField> old =
        kept == null ? Optional.ofNullable(before.asStruct().field(name)) : kept.field(columnId);
    Optional<Types.NestedField> same =
        old.filter(field -> TypeUtil.isPromotionAllowed(field.type(), type));
    if (same.isEmpty()) {
      boolean filled = column.fill() != null && kept != null && kept.field(column.id()).isEmpty();
      needsRewrite |= old.isPresent() || filled || required;
    }
    int id = same.map(Types.NestedField::fieldId).orElseGet(() -> ++lastFieldId);
    fields.add(
        Types.NestedField.builder()
            .withId(id)
            .withName(name)
            .ofType(type)
            .isOptional(!required)
            .withDoc(columnId < 0 || column.comment().isEmpty() ? null : column.comment())
            .build());
    columnIds.add(columnId);
    return id;
  }

  public TableLayout layout() {
    return layout;
  }

  /** Whether the rows that the table has must be written again to be right in the new schema. */
  public boolean needsRewrite() {
    return needsRewrite;
  }

  public boolean changesNothing() {
    return !needsRewrite && layout.schema().sameSchema(before);
  }

  private boolean hasPartitioning(PartitionSpec spec) {
    List<String> wanted =
        fileSet.partitioning().stream()
            .map(by -> by.unit() + " of " + partitionColumn(by).fieldId())
            .toList();
    return wanted.equals(
        spec.fields().stream()
            .map(field -> field.transform() + " of " + field.sourceId())
            .toList());
  }

  private Types.NestedField partitionColumn(Partitioning by) {
    return layout.field(by.columnId()).orElseThrow();
  }

  /** Stages the change. If the partitioning changes, all rows must be replaced next. */
  public void stage(StagedTable staged, int format) {
    if (format > staged.metadata().formatVersion()) {
      staged.edit(builder -> builder.upgradeFormatVersion(format));
    }
    PartitionSpec old = staged.metadata().spec();
    boolean repartitions = !hasPartitioning(old);
    if (repartitions && !old.fields().isEmpty()) {
      UpdatePartitionSpec update = staged.table().updateSpec();
      old.fields().forEach(field -> update.removeField(field.name()));
      update.commit();
    }
    if (!layout.schema().sameSchema(before)) {
      staged.edit(builder -> builder.setCurrentSchema(layout.schema(), lastFieldId));
    }
    if (old.fields().stream()
        .anyMatch(field -> layout.schema().findField(field.sourceId()) == null)) {
      // Readers cannot open a manifest whose partition has lost its column, so the next snapshot
      // must inherit none.
      staged.edit(builder -> builder.removeRef(SnapshotRef.MAIN_BRANCH));
    }
    if (repartitions) {
      fileSet.partitioning().ifPresent(by -> partition(staged, by));
    }
  }

  private void partition(StagedTable staged, Partitioning by) {
    String column = partitionColumn(by).name();
    UnboundTerm<Integer> period =
        switch (by.unit()) {
          case DAY -> Expressions.day(column);
          case MONTH -> Expressions.month(column);
          case YEAR -> Expressions.year(column);
        };
    // Iceberg's own name, such as created_day, may well be that of a column.
    staged.table().updateSpec().addField(column + "__" + by.unit(), period).commit();
  }
}
