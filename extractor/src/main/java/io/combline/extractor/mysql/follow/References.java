package io.combline.extractor.mysql.follow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.core.cascade.Collation;
import io.combline.core.cascade.MatchColumns;
import io.combline.core.cascade.Reference;
import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Works out how InnoDB compares and copies the values of a foreign key. */
final class References {
  private static final Pattern TRAILING_SPACES = Pattern.compile(" +\\z");

  /** Unlike Java's boxes, the server takes the two zeros of a FLOAT or DOUBLE for the same. */
  private static final Collation NUMERIC =
      new Collation() {
        @Override
        public int hash(Object value) {
          return Double.hashCode(((Number) value).doubleValue() + 0.0);
        }

        @Override
        public boolean same(Object one, Object other) {
          return ((Number) one).doubleValue() == ((Number) other).doubleValue();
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
      Function<String, Optional<Collation>> collations) {
    String subject = "the foreign key %s of %s".formatted(key.name(), child.name());
    if (key.columns().isEmpty() || key.columns().size() != parentColumns.size()) {
      return Reference.blocked(
          child.name(), key, parentIds, "the columns of " + subject + " are not known");
    }
    List<Collation> compared = new ArrayList<>();
    List<UnaryOperator<Object>> conversions = new ArrayList<>();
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
      compared.add(collation.get());
      conversions.add(conversion(own, parent));
    }
    boolean feedsGenerated = ColumnTraits.feedsGeneratedColumn(child, key.columns());
    return new Reference(
        key,
        new MatchColumns(child.name(), key.columns(), compared),
        parentIds,
        conversions,
        null,
        feedsGenerated ? "a generated column depends on " + subject : null);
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

  private static UnaryOperator<Object> conversion(Column own, Column parent) {
    SqlType ownType = SqlType.of(own);
    SqlType parentType = SqlType.of(parent);
    if (!ownType.labels().equals(parentType.labels())) {
      // InnoDB knows an ENUM only by its number. Number 0 is the empty string.
      return label ->
          label.equals("") ? label : ownType.labels().get(parentType.labels().indexOf(label));
    }
    // A CHAR is read without trailing spaces, but InnoDB stores it with them and passes them on.
    boolean padded = parentType.name().equals("char");
    if (ownType.name().equals("char") == padded) {
      return Reference.UNCHANGED;
    }
    if (!padded) {
      return text -> TRAILING_SPACES.matcher((String) text).replaceFirst("");
    }
    boolean countsBytes = CharacterSets.isUtf8(ColumnTraits.of(parent).charset());
    return value -> {
      String text = (String) value;
      int length =
          countsBytes ? text.getBytes(UTF_8).length : text.codePointCount(0, text.length());
      return text + " ".repeat(Math.max(0, parentType.length() - length));
    };
  }
}
