package io.combline.extractor.mysql.schema;

import io.combline.core.model.Column;
import io.combline.extractor.common.Columns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The facts about a MySQL column that are stored in its attributes.
 *
 * @param charset is empty unless the type has a character set
 * @param collation is the server's name for it, or is empty if there is none or it is not certain
 * @param computedFrom the ids of the columns that a generated column's expression may use. It is
 *     absent if they are not known, and for other columns
 * @param formula a virtual column's expression as {@link GeneratedColumns} spells it. It is absent
 *     if that cannot be done
 * @param defaultValue the value that an INSERT stores if it leaves the column out, where that is
 *     known
 */
public record ColumnTraits(
    String charset,
    String collation,
    Optional<Constant> defaultValue,
    boolean generated,
    Optional<List<Integer>> computedFrom,
    Optional<String> formula,
    boolean autoIncrement) {
  private static final String COLLATION = Column.DETAIL + "collation";
  private static final String COMPUTED_FROM = Column.DETAIL + "computedFrom";
  private static final String FORMULA = Column.DETAIL + "formula";
  private static final String DEFAULT = "default";
  private static final String DEFAULT_NULL = "defaultNull";
  private static final String GENERATED = "generated";
  private static final String AUTO_INCREMENT = "autoIncrement";

  public static ColumnTraits of(Column column) {
    Map<String, String> attributes = column.attributes();
    return new ColumnTraits(
        attributes.getOrDefault(Column.CHARSET, ""),
        attributes.getOrDefault(COLLATION, ""),
        attributes.containsKey(DEFAULT_NULL)
            ? Optional.of(Constant.NULL)
            : Optional.ofNullable(attributes.get(DEFAULT)).map(Constant::new),
        attributes.containsKey(GENERATED),
        Optional.ofNullable(attributes.get(COMPUTED_FROM)).map(ColumnTraits::ids),
        Optional.ofNullable(attributes.get(FORMULA)),
        attributes.containsKey(AUTO_INCREMENT));
  }

  private static List<Integer> ids(String text) {
    return text.isEmpty()
        ? List.of()
        : Stream.of(text.split(",", -1)).map(Integer::valueOf).toList();
  }

  public ColumnTraits withDefaultValue(Optional<Constant> changed) {
    return new ColumnTraits(
        charset, collation, changed, generated, computedFrom, formula, autoIncrement);
  }

  public ColumnTraits withCharset(String newCharset, String newCollation) {
    return new ColumnTraits(
        newCharset, newCollation, defaultValue, generated, computedFrom, formula, autoIncrement);
  }

  /** Returns a copy of a generated column that is known to use no columns but these. */
  public static Column computedFrom(Column old, List<Integer> ids, Optional<String> formula) {
    Column traced = Columns.plus(old, COMPUTED_FROM, text(ids));
    return formula.map(text -> Columns.plus(traced, FORMULA, text)).orElse(traced);
  }

  /** Returns a copy of a column whose collation has become known. */
  public static Column collated(Column old, String collation) {
    return Columns.plus(old, COLLATION, collation);
  }

  private static String text(List<Integer> ids) {
    return ids.stream().map(String::valueOf).collect(Collectors.joining(","));
  }

  public Map<String, String> attributes() {
    Map<String, String> attributes = new HashMap<>();
    if (!charset.isEmpty()) {
      attributes.put(Column.CHARSET, charset);
    }
    if (!collation.isEmpty()) {
      attributes.put(COLLATION, collation);
    }
    computedFrom.ifPresent(ids -> attributes.put(COMPUTED_FROM, text(ids)));
    formula.ifPresent(text -> attributes.put(FORMULA, text));
    if (defaultValue.isPresent()) {
      String text = defaultValue.get().text();
      attributes.put(text == null ? DEFAULT_NULL : DEFAULT, text == null ? "" : text);
    }
    if (generated) {
      attributes.put(GENERATED, "");
    }
    if (autoIncrement) {
      attributes.put(AUTO_INCREMENT, "");
    }
    return attributes;
  }

  /**
   * Returns a copy of a column with these traits and that source type. Its type in our copy stays.
   */
  public Column applyTo(Column old, String sourceType) {
    return new Column(
        old.id(),
        old.name(),
        sourceType,
        old.type(),
        old.nullable(),
        old.comment(),
        old.fill(),
        attributes());
  }
}
