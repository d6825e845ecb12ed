package io.combline.warehouse;

import io.combline.core.model.ColumnType;
import io.combline.hdfs.SchemaProjection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How the columns that a table has differ from those that it should have. */
final class ColumnChanges {
  private final Dialect dialect;
  private final List<Field> before;
  private final Shape shape;
  private final boolean keepsRows;

  /** For each new field that goes on from an old one, that old one. In the table's order. */
  private final Map<Field, Field> kept = new LinkedHashMap<>();

  private ColumnChanges(Dialect dialect, List<Field> before, Shape shape, boolean keepsRows) {
    this.dialect = dialect;
    this.before = before;
    this.shape = shape;
    this.keepsRows = keepsRows;
    Function<Field, String> identity = keepsRows ? Field::staged : Field::name;
    Map<String, Field> wanted = new HashMap<>();
    shape.fields().forEach(field -> wanted.put(identity.apply(field), field));
    for (Field old : before) {
      Field now = wanted.get(identity.apply(old));
      if (now != null) {
        kept.put(now, old);
      }
    }
  }

  /** For a table that keeps its rows, whose columns keep their ids through renames. */
  static ColumnChanges byId(Dialect dialect, List<Field> before, Shape shape) {
    return new ColumnChanges(dialect, before, shape, true);
  }

  /** For a table that is loaded again, since a new copy numbers its columns anew. */
  static ColumnChanges byName(Dialect dialect, List<Field> before, Shape shape) {
    return new ColumnChanges(dialect, before, shape, false);
  }

  Shape shape() {
    return shape;
  }

  /** The old field of each new one that has one. */
  Map<Field, Field> kept() {
    return kept;
  }

  List<Field> added() {
    return shape.fields().stream().filter(field -> !kept.containsKey(field)).toList();
  }

  List<Field> dropped() {
    Set<Field> staying = Set.copyOf(kept.values());
    return before.stream().filter(old -> !staying.contains(old)).toList();
  }

  /** These are new fields, as are those of the next method. */
  List<Field> renamed() {
    return differingIn(Field::name);
  }

  List<Field> retyped() {
    return differingIn(Field::sqlType);
  }

  private List<Field> differingIn(Function<Field, ?> aspect) {
    return kept.keySet().stream()
        .filter(field -> !aspect.apply(field).equals(aspect.apply(old(field))))
        .toList();
  }

  Field old(Field field) {
    return Objects.requireNonNull(kept.get(field));
  }

  /** A raw field in the key counts, since it is NULL, which a primary key refuses. */
  boolean changesKey() {
    return !differingIn(Field::inKey).isEmpty()
        || Stream.concat(added().stream(), dropped().stream()).anyMatch(Field::inKey);
  }

  /** The fields of the table once it is altered without moving any column. */
  List<Field> appended() {
    return Stream.concat(kept.keySet().stream(), added().stream()).toList();
  }

  /** Whether {@link #appended} has the source's order. That of the raw fields does not matter. */
  boolean keepsOrder() {
    int width = shape.schema().columns().size();
    return appended().subList(0, width).equals(shape.fields().subList(0, width));
  }

  /** Whether the warehouse would see no difference, but for the order. */
  boolean sameColumns() {
    return Stream.of(added(), dropped(), renamed(), retyped()).allMatch(List::isEmpty)
        && !changesKey();
  }

  /** Whether a name now stands for other values, which must not show before the batch does. */
  boolean reusesNames() {
    Set<String> names = before.stream().map(Field::name).collect(Collectors.toSet());
    return Stream.concat(added().stream(), renamed().stream())
        .anyMatch(field -> names.contains(field.name()));
  }

  /** No cast gives more places to a decimal that is kept as text. */
  boolean castable() {
    return differingIn(Field::type).stream()
        .noneMatch(
            field ->
                field.text() && !field.raw() && field.type().kind() == ColumnType.Kind.DECIMAL);
  }

  /** For each field, the old table's column or a constant. */
  List<String> values() {
    return shape.fields().stream()
        .map(field -> kept.containsKey(field) ? dialect.quote(old(field).name()) : fill(field))
        .toList();
  }

  /** An added field's constant. A column that the table had needs none for a new raw field. */
  String fill(Field field) {
    boolean needed =
        keepsRows && before.stream().noneMatch(old -> old.columnId() == field.columnId());
    String fill = needed ? SchemaProjection.fill(shape.schema().column(field.columnId())) : null;
    return dialect.literal(field, dialect.value(field, fill));
  }
}
