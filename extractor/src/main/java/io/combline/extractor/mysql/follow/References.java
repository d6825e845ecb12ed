package io.combline.extractor.mysql.follow;

import io.combline.core.cascade.Collation;
import io.combline.core.cascade.ComputedColumn;
import io.combline.core.cascade.MatchColumns;
import io.combline.core.cascade.Reference;
import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Works out how InnoDB compares and copies the values of a foreign key. */
final class References {

  /** Unlike Java's boxes, the server takes the two zeros of a FLOAT or DOUBLE for the same. */
  private static final Collation NUMERIC =
      new Collation() {
        @Override
        public int hash(Object value) {
          return Double.hashCode(((Number) value).doubleValue() + 0.0);
        }

        @Override
        public boolean same(Object stored, Object wanted) {
          return ((Number) stored).doubleValue() == ((Number) wanted).doubleValue();
        }
      };

  private References() {}

  /**
   * @param parentColumns the referenced columns, in the key's order
   * @param collations finds a collation by its name
   */
  static Reference of(
      TableSchema child,
      ForeignKey key,
      List<Column> parentColumns,
      List<Integer> parentIds,
      Function<String, Optional<Collation>> collations,
      Evaluator evaluator) {
    String subject = "the foreign key %s of %s".formatted(key.name(), child.name());
    if (key.columns().isEmpty() || key.columns().size() != parentColumns.size()) {
      return Reference.blocked(
          child.name(), key, parentIds, "the columns of " + subject + " are not known");
    }
    List<Collation> compared = new ArrayList<>();
    List<Reference.Conversion> conversions = new ArrayList<>();
    for (int i = 0; i < parentColumns.size(); i++) {
      Column own = child.column(key.columns().get(i));
      Column parent = parentColumns.get(i);
      if (!areComparable(own, parent)) {
        return Reference.blocked(
            child.name(), key, parentIds, subject + " joins columns of different types");
      }
      Optional<Collation> collation = collation(own, parent, collations);
      if (collation.isEmpty()) {
        return Reference.blocked(
            child.name(), key, parentIds, "the collation of " + subject + " is not known");
      }
      Optional<CharPadding> padding = CharPadding.between(own, parent, collation.get());
      compared.add(padding.isPresent() ? padding.get() : collation.get());
      conversions.add(padding.map(CharPadding::conversion).orElseGet(() -> byNumber(own, parent)));
    }
    List<ComputedColumn> computed =
        VirtualColumn.over(child, key.columns()).stream()
            .map(one -> one.computedBy(evaluator))
            .toList();
    return new Reference(
        key,
        new MatchColumns(child.name(), key.columns(), compared, computed),
        parentIds,
        conversions,
        null);
  }

  /**
   * InnoDB compares the stored bytes, even of a SET with other labels or a DECIMAL with another
   * scale. Our values have the same meaning only if the types agree.
   */
  private static boolean areComparable(Column own, Column parent) {
    SqlType one = SqlType.of(own);
    SqlType other = SqlType.of(parent);
    return one.family() == other.family()
        && own.type().equals(parent.type())
        && switch (one.family()) {
          case TEXT, BYTES, INTEGER, YEAR, DATE, FLOAT, DOUBLE -> true;
          case DATETIME, TIMESTAMP, TIME -> one.fractionDigits() == other.fractionDigits();
          case DECIMAL -> one.length() == other.length() && one.scale() == other.scale();
          case ENUM ->
              one.equals(other)
                  || (one.labels().size() >= other.labels().size()
                      && hasIntactLabels(one)
                      && hasIntactLabels(other));
          case BIT, SET, JSON, OPAQUE, PRINTED -> one.equals(other);
        };
  }

  /** The catalog prints a question mark for what it cannot spell. */
  private static boolean hasIntactLabels(SqlType type) {
    return type.labels().stream().noneMatch(label -> label.isEmpty() || label.contains("?"));
  }

  /** The server demands that both columns have the same collation, so either may name it. */
  private static Optional<Collation> collation(
      Column own, Column parent, Function<String, Optional<Collation>> collations) {
    return switch (SqlType.of(own).family()) {
      case TEXT -> {
        String named = ColumnTraits.of(own).collation();
        String name = named.isEmpty() ? ColumnTraits.of(parent).collation() : named;
        yield name.isEmpty() ? Optional.empty() : collations.apply(name);
      }
      case FLOAT, DOUBLE -> Optional.of(NUMERIC);
      default -> Optional.of(Collation.EXACT);
    };
  }

  /** InnoDB knows an ENUM only by its number. Number 0 is the empty string. */
  private static Reference.Conversion byNumber(Column own, Column parent) {
    List<String> ownLabels = SqlType.of(own).labels();
    List<String> parentLabels = SqlType.of(parent).labels();
    UnaryOperator<Object> relabel =
        label -> label.equals("") ? label : ownLabels.get(parentLabels.indexOf(label));
    return ownLabels.equals(parentLabels)
        ? Reference.Conversion.NONE
        : new Reference.Conversion(relabel, relabel);
  }
}
