package io.combline.hive.sql;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A query that applies staged changes to base rows: the body of a live view and of a merge.
 *
 * @param key the column ids; empty for a multiset
 * @param partial whether some staged lines may be partial rows
 * @param header what the staging tables call a line's op, seqno and row id
 */
public record MergeOnReadQuery(
    List<StoredField> fields,
    List<Integer> key,
    boolean partial,
    List<String> header,
    List<TableScan> bases,
    List<TableScan> stagings) {
  private static final int MOST_NARROW_FIELDS = 200;

  /** One column of the key, with its raw companion's name, or empty text if the query has none. */
  public record KeyPart(StoredField field, String rawName) {}

  /**
   * Where a field is when a row is packed into an array for each type.
   *
   * @param place among the query's fields, from 1
   * @param array from 1
   * @param index within the array, from 0
   */
  public record ArraySlot(StoredField field, int place, int array, int index) {}

  public MergeOnReadQuery {
    fields = List.copyOf(fields);
    key = List.copyOf(key);
    header = List.copyOf(header);
    bases = List.copyOf(bases);
    stagings = List.copyOf(stagings);
  }

  public boolean wide() {
    return fields.size() > MOST_NARROW_FIELDS;
  }

  public boolean hasTimeAsText() {
    return fields.stream().anyMatch(StoredField::timeAsText);
  }

  /** The fields of each type, in the order in which the types first occur. */
  public List<List<StoredField>> arrays() {
    return List.copyOf(
        fields.stream()
            .collect(groupingBy(field -> field.type().toString(), LinkedHashMap::new, toList()))
            .values());
  }

  /** One for each field, in their order. */
  public List<ArraySlot> slots() {
    Map<String, Integer> arrays = new HashMap<>();
    Map<String, Integer> lengths = new HashMap<>();
    List<ArraySlot> slots = new ArrayList<>();
    for (StoredField field : fields) {
      String type = field.type().toString();
      int array = arrays.computeIfAbsent(type, unused -> arrays.size() + 1);
      slots.add(
          new ArraySlot(field, slots.size() + 1, array, lengths.merge(type, 1, Integer::sum) - 1));
    }
    return slots;
  }

  public List<KeyPart> keyParts() {
    return key.stream().map(this::keyPart).toList();
  }

  private KeyPart keyPart(int columnId) {
    List<StoredField> own = fields.stream().filter(field -> field.columnId() == columnId).toList();
    return new KeyPart(own.get(0), own.size() > 1 ? own.get(1).name() : "");
  }
}
