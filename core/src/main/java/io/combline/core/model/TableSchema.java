package io.combline.core.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A source table as declared at one point of the log.
 *
 * @param key the ids of the columns that identify a row; empty if the table has no key and may have
 *     equal rows
 * @param lastColumnId the highest id given so far, dropped columns included
 * @param shadow whether it is the working table of an online schema change, which is followed but
 *     never published
 * @param attributes whatever else the source needs to remember, such as the engine
 * @param declared the table as the source has it, if some of its columns are private
 */
public record TableSchema(
    TableName name,
    String comment,
    List<Column> columns,
    List<Integer> key,
    List<UniqueKey> uniqueKeys,
    List<ForeignKey> foreignKeys,
    int lastColumnId,
    boolean shadow,
    Map<String, String> attributes,
    @Nullable TableSchema declared) {
  /** The attribute that holds the answer of {@link #unlogged}. */
  public static final String UNLOGGED = "unlogged";

  public TableSchema {
    columns = List.copyOf(columns);
    key = List.copyOf(key);
    uniqueKeys = List.copyOf(uniqueKeys);
    foreignKeys = List.copyOf(foreignKeys);
    attributes = Map.copyOf(attributes);
  }

  /** Makes the schema of a table that has no private column. */
  public TableSchema(
      TableName name,
      String comment,
      List<Column> columns,
      List<Integer> key,
      List<UniqueKey> uniqueKeys,
      List<ForeignKey> foreignKeys,
      int lastColumnId,
      boolean shadow,
      Map<String, String> attributes) {
    this(
        name,
        comment,
        columns,
        key,
        uniqueKeys,
        foreignKeys,
        lastColumnId,
        shadow,
        attributes,
        null);
  }

  /** Returns the schema in which the source gives its rows, private columns included. */
  public TableSchema inSource() {
    return declared == null ? this : declared;
  }

  /** Returns this table as it is stored, with some columns left out or hashed. */
  public TableSchema masked(List<Column> kept) {
    return new TableSchema(
        name, comment, kept, key, List.of(), List.of(), lastColumnId, shadow, attributes, this);
  }

  /** Returns a table of this name with other columns, and without what only the source needs. */
  public TableSchema reshaped(List<Column> newColumns, List<Integer> newKey) {
    return new TableSchema(
        name, comment, newColumns, newKey, List.of(), List.of(), 0, false, Map.of());
  }

  public TableSchema withAttributes(Map<String, String> changed) {
    return new TableSchema(
        name,
        comment,
        columns,
        key,
        uniqueKeys,
        foreignKeys,
        lastColumnId,
        shadow,
        changed,
        declared == null ? null : declared.withAttributes(changed));
  }

  public boolean has(int columnId) {
    return columns.stream().anyMatch(column -> column.id() == columnId);
  }

  public boolean hasHashedKey() {
    return keyColumns().stream().anyMatch(column -> column.hashKey().isPresent());
  }

  public Column column(int id) {
    return columns.stream().filter(column -> column.id() == id).findFirst().orElseThrow();
  }

  /**
   * Returns why the log lacks the table's changes, if it does. The table is then kept by snapshots.
   */
  public Optional<String> unlogged() {
    return Optional.ofNullable(attributes.get(UNLOGGED));
  }

  public List<ForeignKey> cascadingKeys() {
    return foreignKeys.stream().filter(ForeignKey::cascades).toList();
  }

  public List<Column> keyColumns() {
    return key.stream().map(this::column).toList();
  }

  /**
   * Returns the columns that may have values which Hive cannot hold. Each has a second stored
   * column for their text, after the ordinary columns.
   */
  public List<Column> rawCandidates() {
    return columns.stream().filter(column -> column.type().mayNeedRaw()).toList();
  }

  /** Whether both have the same columns, apart from their {@link Column#DETAIL}s. */
  public boolean hasColumnsOf(TableSchema other) {
    return columns.stream()
        .map(Column::withoutDetails)
        .toList()
        .equals(other.columns.stream().map(Column::withoutDetails).toList());
  }

  /** Whether files written for one schema are also files of the other. */
  public boolean storedLike(TableSchema other) {
    return storedColumns().equals(other.storedColumns());
  }

  private List<Map.Entry<Integer, ColumnType>> storedColumns() {
    return columns.stream().map(column -> Map.entry(column.id(), column.type())).toList();
  }
}
