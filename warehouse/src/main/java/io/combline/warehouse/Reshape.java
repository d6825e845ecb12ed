package io.combline.warehouse;

import io.combline.core.ColumnType;
import io.combline.hdfs.Upgrade;
import io.combline.warehouse.Entry.Holding;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives a table today's columns, from the rows that it has. */
final class Reshape {
  private final Destination place;
  private final Session session;
  private final Dialect dialect;
  private final Entry entry;
  private final Shape shape;

  Reshape(Destination place, Entry entry, Shape shape) {
    this.place = place;
    this.session = place.session();
    this.dialect = session.dialect();
    this.entry = entry;
    this.shape = shape;
  }

  /** No cast gives more places to a decimal that is kept as text. */
  boolean possible() {
    return shape.fields().stream()
        .noneMatch(
            field ->
                field.text()
                    && !field.raw()
                    && field.type().kind() == ColumnType.Kind.DECIMAL
                    && old(field).filter(old -> !old.type().equals(field.type())).isPresent());
  }

  /** Whether a name now stands for other values, which must not show before the batch does. */
  boolean reusesNames() {
    return shape.fields().stream()
        .anyMatch(
            field ->
                entry.fields().stream()
                    .anyMatch(
                        old ->
                            old.name().equals(field.name())
                                && !old.staged().equals(field.staged())));
  }

  /**
   * Changes the table under its own name, and commits. Its rows stay those of its last batch.
   *
   * @return its fields, in its order
   */
  List<Field> inPlace() {
    List<Field> kept =
        entry.fields().stream().flatMap(old -> counterpart(old, shape.fields()).stream()).toList();
    List<Field> added = shape.fields().stream().filter(field -> old(field).isEmpty()).toList();
    if (added.isEmpty() && outline(kept).equals(outline(entry.fields())) && inOrder(kept)) {
      return kept;
    }
    // Its conflicts may quote a column that has just been made private.
    if (shape.schema().declared() != null) {
      place.forgetKeys(entry.name());
    }
    List<Field> altered = Stream.concat(kept.stream(), added.stream()).toList();
    String table = place.qualified(entry.name());
    boolean sameTypes =
        kept.stream().allMatch(field -> old(field).orElseThrow().sqlType().equals(field.sqlType()));
    // A raw key is NULL, which a primary key refuses. Users' views matter more than the order.
    boolean alters =
        sameTypes
            && added.stream().noneMatch(field -> field.raw() && field.inKey())
            && (inOrder(altered) || place.isReliedOn(entry.name()))
            // Vertica sorts and spreads a table without a key by columns that it then cannot drop.
            && !(dialect == Dialect.VERTICA
                && shape.key().isEmpty()
                && kept.size() < entry.fields().size());
    Optional<String> second = alters ? Optional.empty() : Optional.of(intoSecondTable());
    place.alter(
        entry,
        () ->
            second.ifPresentOrElse(
                built -> place.rename(built, entry.name()), () -> alter(table, added)));
    List<Field> fields = alters ? altered : shape.fields();
    Holding was = entry.holding().orElseThrow();
    place
        .ledger()
        .commit(entry.with(new Holding(was.tableId(), was.origin(), was.version(), fields)));
    return fields;
  }

  private boolean inOrder(List<Field> fields) {
    int width = shape.schema().columns().size();
    return fields.subList(0, width).equals(shape.fields().subList(0, width));
  }

  /** What the warehouse knows of some fields. */
  static List<List<?>> outline(List<Field> fields) {
    return fields.stream()
        .<List<?>>map(field -> List.of(field.name(), field.sqlType(), field.inKey()))
        .toList();
  }

  private void alter(String table, List<Field> added) {
    // First, since a table cannot be without columns.
    for (Field field : added) {
      session.execute("add-column", Map.of("table", table, "field", field, "fill", fill(field)));
    }
    for (Field old : entry.fields()) {
      Optional<Field> now = counterpart(old, shape.fields());
      if (now.isEmpty()) {
        session.execute("drop-column", Map.of("table", table, "field", old));
      } else if (!now.get().name().equals(old.name())) {
        session.execute(
            "rename-column", Map.of("table", table, "from", old.name(), "field", now.get()));
      }
    }
  }

  /** Gives the name of a new table with the same rows. */
  String intoSecondTable() {
    String second = place.createSecondTable(shape);
    List<String> values =
        shape.fields().stream()
            .map(
                field ->
                    old(field).map(old -> dialect.quote(old.name())).orElseGet(() -> fill(field)))
            .toList();
    place.refill(second, shape, values, entry.name());
    session.execute("study-table", Map.of("table", place.qualified(second)));
    return second;
  }

  /** A column that the table had needs no fill for a raw field that is new. */
  private String fill(Field field) {
    boolean had = entry.fields().stream().anyMatch(old -> old.columnId() == field.columnId());
    String fill = had ? null : Upgrade.fill(shape.schema().column(field.columnId()));
    return dialect.literal(field, dialect.value(field, fill));
  }

  private Optional<Field> old(Field field) {
    return counterpart(field, entry.fields());
  }

  private static Optional<Field> counterpart(Field field, List<Field> others) {
    return others.stream()
        .filter(other -> other.columnId() == field.columnId() && other.raw() == field.raw())
        .findFirst();
  }
}
