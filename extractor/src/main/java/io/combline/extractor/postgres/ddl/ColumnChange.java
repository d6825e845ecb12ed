package io.combline.extractor.postgres.ddl;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.PgType;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** A column as it is stored and as the catalog has it, in a table that was not rewritten. */
record ColumnChange(Column old, Column now) {
  /** Returns whether the stored values mean the same as before. */
  boolean keepsValues() {
    return (old.type().equals(now.type()) || hasMoreDigits())
        && PgType.family(CatalogFingerprint.type(old))
            == PgType.family(CatalogFingerprint.type(now))
        && (definition(old).equals(definition(now)) || hasMoreLabels() || onlyListsLabels());
  }

  private boolean hasMoreDigits() {
    ColumnType from = old.type();
    ColumnType to = now.type();
    return from.kind() == ColumnType.Kind.DECIMAL
        && to.kind() == ColumnType.Kind.DECIMAL
        && from.scale() == to.scale()
        && from.precision() < to.precision();
  }

  /** Renaming a label writes its catalog row, and adding one leaves the other rows alone. */
  private boolean hasMoreLabels() {
    return !labels(old).isEmpty() && labels(now).containsAll(labels(old));
  }

  /** Format 1 stored an enum's definition without its labels. */
  private boolean onlyListsLabels() {
    return labels(old).isEmpty() && definition(now).startsWith(definition(old) + " ");
  }

  private static String definition(Column column) {
    return column.attributes().getOrDefault(CatalogFingerprint.DEFINITION, "");
  }

  static Set<String> labels(Column column) {
    return PgType.labelRows(definition(column));
  }

  /**
   * Returns the old column with room for the new values. It fits the rows from before and after the
   * change, so it needs no position in the log.
   */
  Column widened() {
    if (old.type().equals(now.type()) && definition(old).equals(definition(now))) {
      return old;
    }
    Map<String, String> attributes = new HashMap<>(old.attributes());
    attributes.put(CatalogFingerprint.DEFINITION, definition(now));
    Set<String> added = new TreeSet<>(labels(now));
    added.removeAll(labels(old));
    if (hasMoreLabels() && !added.isEmpty()) {
      attributes.merge(SchemaDiff.NEW_LABELS, String.join(" ", added), (a, b) -> a + " " + b);
    }
    return new Column(
        old.id(),
        old.name(),
        hasMoreDigits() ? now.sourceType() : old.sourceType(),
        now.type(),
        old.nullable(),
        old.comment(),
        old.fill(),
        attributes);
  }
}
