package io.combline.extractor.mysql.ddl;

import io.combline.core.cascade.Collation;
import io.combline.core.model.Column;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.follow.Lookups;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.Constant;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.TableDraft;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the labels of an ENUM or SET that its collation takes for equal, which the server accepts
 * outside a strict mode. It then stores the first of them in place of the others, both for a
 * default and for the old values that an ALTER converts.
 */
record EqualLabels(Lookups lookups, TableName table, ParserSettings settings) {
  /** Makes the defaults that may stand for another label unknown, in a table without rows. */
  void forgetDefaults(TableDraft draft) {
    draft
        .columns()
        .replaceAll(
            column ->
                defaultsToLaterLabel(column) && mayOccurIn(column)
                    ? ColumnTraits.of(column)
                        .withDefaultValue(Optional.empty())
                        .applyTo(column, column.sourceType())
                    : column);
  }

  private static boolean defaultsToLaterLabel(Column column) {
    List<String> labels = SqlType.of(column).labels();
    return !labels.isEmpty()
        && ColumnTraits.of(column)
            .defaultValue()
            .map(Constant::text)
            .filter(text -> !text.equals(labels.get(0)))
            .isPresent();
  }

  /** Has the table copied again if an ALTER has added or changed a column with equal labels. */
  void requireNone(TableSchema before, TableDraft draft) {
    for (Column column : draft.columns()) {
      boolean changed = draft.isRedefined(column.id()) || !before.columns().contains(column);
      if (changed && mayOccurIn(column)) {
        throw new UnsupportedDdlException(
            "its column " + column.name() + " has labels that may be equal");
      }
    }
  }

  private boolean mayOccurIn(Column column) {
    List<String> labels = SqlType.of(column).labels();
    if (settings.strict() || labels.size() < 2) {
      return false;
    }
    Optional<Collation> declared = collationOf(column);
    if (declared.isPresent()) {
      return hasEqual(labels, declared.get());
    }
    // The log leaves the collation to a default. The catalog has it, unless later DDL has renamed
    // the column. Later DDL may also have changed it, so the usual collations' rules count as well.
    return labels.stream().map(EqualLabels::folded).distinct().count() < labels.size()
        || inCatalog(column)
            .flatMap(this::collationOf)
            .map(collation -> hasEqual(labels, collation))
            .orElse(true);
  }

  private Optional<Collation> collationOf(Column column) {
    return Optional.of(ColumnTraits.of(column).collation())
        .filter(name -> !name.isEmpty() && !name.equals(CharacterSets.BINARY))
        .flatMap(lookups::collation);
  }

  private Optional<Column> inCatalog(Column column) {
    return Stream.ofNullable(lookups.describe(Set.of(table)).tables().get(table))
        .flatMap(schema -> schema.columns().stream())
        .filter(present -> present.name().equalsIgnoreCase(column.name()))
        .findFirst();
  }

  private static boolean hasEqual(List<String> labels, Collation collation) {
    Map<Integer, List<String>> byHash = new HashMap<>();
    for (String label : labels) {
      List<String> alike = byHash.computeIfAbsent(collation.hash(label), hash -> new ArrayList<>());
      if (alike.stream().anyMatch(earlier -> collation.same(earlier, label))) {
        return true;
      }
      alike.add(label);
    }
    return false;
  }

  /**
   * The usual collations ignore case and accents, and some take all characters above U+FFFF for
   * one.
   */
  private static String folded(String label) {
    return Normalizer.normalize(label, Normalizer.Form.NFKD)
        .replaceAll("\\p{M}", "")
        .replaceAll("[^\\x00-\\uFFFF]", "?")
        .toUpperCase(Locale.ROOT);
  }
}
