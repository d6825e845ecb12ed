package io.combline.extractor.mysql.schema;

import io.combline.core.model.Column;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The facts about a MySQL column that are stored in its attributes.
 *
 * @param charset is empty unless the type has a character set
 * @param defaultValue the value that an INSERT stores if it leaves the column out, where that is
 *     known
 */
public record ColumnTraits(
    String charset, Optional<Constant> defaultValue, boolean generated, boolean autoIncrement) {
  private static final String CHARSET = "charset";
  private static final String DEFAULT = "default";
  private static final String DEFAULT_NULL = "defaultNull";
  private static final String GENERATED = "generated";
  private static final String AUTO_INCREMENT = "autoIncrement";

  public static ColumnTraits of(Column column) {
    Map<String, String> attributes = column.attributes();
    return new ColumnTraits(
        attributes.getOrDefault(CHARSET, ""),
        attributes.containsKey(DEFAULT_NULL)
            ? Optional.of(Constant.NULL)
            : Optional.ofNullable(attributes.get(DEFAULT)).map(Constant::new),
        attributes.containsKey(GENERATED),
        attributes.containsKey(AUTO_INCREMENT));
  }

  public ColumnTraits withDefaultValue(Optional<Constant> changed) {
    return new ColumnTraits(charset, changed, generated, autoIncrement);
  }

  public ColumnTraits withCharset(String changed) {
    return new ColumnTraits(changed, defaultValue, generated, autoIncrement);
  }

  public Map<String, String> attributes() {
    Map<String, String> attributes = new HashMap<>();
    if (!charset.isEmpty()) {
      attributes.put(CHARSET, charset);
    }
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
