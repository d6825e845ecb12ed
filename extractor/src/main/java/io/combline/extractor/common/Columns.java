package io.combline.extractor.common;

import io.combline.core.model.Column;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes copies of a column with one thing changed. */
public final class Columns {
  private Columns() {}

  public static Column named(Column old, String name) {
    return new Column(
        old.id(),
        name,
        old.sourceType(),
        old.type(),
        old.nullable(),
        old.comment(),
        old.fill(),
        old.attributes());
  }

  public static Column plus(Column old, String attribute, String value) {
    Map<String, String> attributes = new HashMap<>(old.attributes());
    attributes.put(attribute, value);
    return new Column(
        old.id(),
        old.name(),
        old.sourceType(),
        old.type(),
        old.nullable(),
        old.comment(),
        old.fill(),
        attributes);
  }

  public static Column filled(Column old, @Nullable String fill) {
    return new Column(
        old.id(),
        old.name(),
        old.sourceType(),
        old.type(),
        old.nullable(),
        old.comment(),
        fill,
        old.attributes());
  }
}
