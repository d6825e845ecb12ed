package io.combline.hive.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.combline.core.model.ColumnType;
import io.combline.core.model.LineStatistics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A query that applies staged lines to base rows. It is the body of a live view and of a merge.
 * {@code hive-macros.vm} has its SQL, and explains it.
 *
 * @param key the ids of the key's columns; empty if the table has no key
 * @param lines the query is right for any staged lines of which this is true
 * @param header the names of a line's op, seqno and row id in the staging tables
 * @param bases the parts that a line may change
 * @param untouched the other parts
 * @param mapJoin whether the query is to tell Hive that the changed keys fit a map join
 */
public record MergeOnReadQuery(
    List<StoredField> fields,
    List<Integer> key,
    LineStatistics lines,
    List<String> header,
    List<TableScan> bases,
    List<TableScan> untouched,
    List<TableScan> stagings,
    boolean mapJoin) {
  private static final int MOST_NARROW_FIELDS = 200;
  private static final int MOST_PROBES = 4;

  /**
   * One column of the key.
   *
   * @param rawName the name of its raw field, or empty text if the query has none
   * @param alias its name in the subquery of the changed keys
   */
  public record KeyPart(StoredField field, String rawName, String alias) {
    public boolean hasRaw() {
      return !rawName.isEmpty();
    }

    /** Whether rows are matched by an expression of it, and not by its value. */
    public boolean isComputed() {
      return hasRaw() || field.isFloating();
    }
  }

  /** The fields of one type. A query over partial rows packs them into an array of this name. */
  public record FieldArray(String name, List<StoredField> fields) {
    public String fieldNames() {
      return names(fields, "");
    }
  }

  /**
   * How a query over partial rows finds a field's value among the lines of one key.
   *
   * @param name the field's name
   * @param array the name of the array that has the field
   * @param index the field's index in that array, from 0
   * @param unsetMasks a regular expression that matches all leading masks that leave the field
   *     unset
   */
  public record ArraySlot(String name, String array, int index, String unsetMasks) {}

  public MergeOnReadQuery {
    fields = List.copyOf(fields);
    key = List.copyOf(key);
    header = List.copyOf(header);
    bases = List.copyOf(bases);
    untouched = List.copyOf(untouched);
    stagings = List.copyOf(stagings);
  }

  /** Makes a query that assumes nothing of the lines but whether some are partial rows. */
  public MergeOnReadQuery(
      List<StoredField> fields,
      List<Integer> key,
      boolean partial,
      List<String> header,
      List<TableScan> bases,
      List<TableScan> stagings) {
    this(fields, key, LineStatistics.unknown(partial), header, bases, List.of(), stagings, false);
  }

  /** Whether some staged lines may be partial rows, which set only some columns. */
  public boolean partial() {
    return lines.partial();
  }

  /** Whether a field is the key's first column. */
  public boolean beginsKey(StoredField field) {
    return hasKey() && !field.raw() && field.columnId() == key.get(0);
  }

  /**
   * Returns a few fields on which a join can tell most rows from the deleted ones. The result is
   * empty if there are none, or if a second scan of so many fields would slow CREATE VIEW.
   */
  public List<StoredField> probes() {
    return wide()
        ? List.of()
        : fields.stream()
            .filter(field -> field.columnId() != StoredField.PERIOD.columnId() && !field.raw())
            .filter(
                field ->
                    field.shown().isExactNumber() || field.shown().kind() == ColumnType.Kind.STRING)
            .limit(MOST_PROBES)
            .toList();
  }

  /**
   * Whether it has so many fields that the time of CREATE VIEW counts for more than that of a
   * query.
   */
  public boolean wide() {
    return fields.size() > MOST_NARROW_FIELDS;
  }

  public boolean hasStoredTime() {
    return fields.stream().anyMatch(StoredField::isStoredTime);
  }

  public boolean hasKey() {
    return !key.isEmpty();
  }

  public boolean hasBase() {
    return !bases.isEmpty();
  }

  /** Returns the fields' names with commas between them, each after a prefix such as "line.". */
  public String fieldNames(String prefix) {
    return names(fields, prefix);
  }

  private static String names(List<StoredField> fields, String prefix) {
    return fields.stream().map(field -> prefix + field.name()).collect(joining(", "));
  }

  /** Groups the fields by type, in the order in which the types first occur. */
  public List<FieldArray> arrays() {
    List<FieldArray> arrays = new ArrayList<>();
    fields.stream()
        .collect(groupingBy(field -> field.type().toString(), LinkedHashMap::new, toList()))
        .forEach((type, ofType) -> arrays.add(new FieldArray("v" + (arrays.size() + 1), ofType)));
    return arrays;
  }

  /** Returns a slot for each field, in the fields' order. */
  public List<ArraySlot> slots() {
    Map<String, String> arrayOfType = new HashMap<>();
    arrays()
        .forEach(array -> arrayOfType.put(array.fields().get(0).type().toString(), array.name()));
    Map<String, Integer> lengths = new HashMap<>();
    List<ArraySlot> slots = new ArrayList<>();
    for (StoredField field : fields) {
      String array = requireNonNull(arrayOfType.get(field.type().toString()));
      int index = lengths.merge(array, 1, Integer::sum) - 1;
      slots.add(new ArraySlot(field.name(), array, index, unsetMasks(slots.size() + 1)));
    }
    return slots;
  }

  /** A line's mask has a letter for its op, and a digit for each field. */
  public int maskLength() {
    return 1 + fields.size();
  }

  /**
   * One round of the group matches one whole mask that has 0 for the field at a position from 1.
   * The repetition is possessive, so what follows in a pattern cannot take a mask back from it.
   */
  private String unsetMasks(int position) {
    return "^(.{" + position + "}0.{" + (fields.size() - position) + "})*+";
  }

  public List<KeyPart> keyParts() {
    return IntStream.range(0, key.size()).mapToObj(this::keyPart).toList();
  }

  public boolean hasComputedKey() {
    return keyParts().stream().anyMatch(KeyPart::isComputed);
  }

  /** Returns the aliases of the key's columns, with commas between them. */
  public String keyAliases() {
    return keyParts().stream().map(KeyPart::alias).collect(joining(", "));
  }

  private KeyPart keyPart(int index) {
    int columnId = key.get(index);
    List<StoredField> own = fields.stream().filter(field -> field.columnId() == columnId).toList();
    return new KeyPart(own.get(0), own.size() > 1 ? own.get(1).name() : "", "key" + (index + 1));
  }
}
