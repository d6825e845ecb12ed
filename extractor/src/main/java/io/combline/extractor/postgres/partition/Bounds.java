package io.combline.extractor.postgres.partition;

import io.combline.core.model.RowFilter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the bounds of a range or list partition, as the server prints them. */
final class Bounds {
  private static final String LIST = "FOR VALUES IN ";
  private static final String RANGE = "FOR VALUES FROM ";
  private static final String UPPER = " TO ";

  private enum Unbounded {
    MINVALUE,
    MAXVALUE
  }

  private final String text;
  private final List<KeyType> types;
  private int at;

  private Bounds(String text, List<KeyType> types) {
    this.text = text;
    this.types = types;
  }

  /**
   * Returns a test of whether a key is within the bounds. The key's values must be results of
   * {@link KeyType#ofValue}.
   *
   * @throws RowFilter.UndecidedException if they are of another form
   */
  static Predicate<List<@Nullable Object>> parse(String text, List<KeyType> types) {
    Bounds bounds = new Bounds(text, types);
    if (text.startsWith(LIST)) {
      Set<@Nullable Object> values = new HashSet<>(bounds.valuesAfter(LIST));
      return key -> values.contains(key.get(0));
    }
    List<@Nullable Object> from = bounds.valuesAfter(RANGE);
    List<@Nullable Object> to = bounds.valuesAfter(UPPER);
    return key ->
        !key.contains(null) && bounds.compare(key, from) >= 0 && bounds.compare(key, to) < 0;
  }

  private int compare(List<@Nullable Object> key, List<@Nullable Object> bound) {
    int order = 0;
    for (int i = 0; order == 0 && i < types.size(); i++) {
      Object limit = Objects.requireNonNull(bound.get(i));
      if (limit instanceof Unbounded) {
        return limit == Unbounded.MINVALUE ? 1 : -1;
      }
      order = types.get(i).compare(Objects.requireNonNull(key.get(i)), limit);
    }
    return order;
  }

  /** Reads some words, and the values in the parentheses after them. */
  private List<@Nullable Object> valuesAfter(String words) {
    List<@Nullable Object> values = new ArrayList<>();
    if (!skip(words + "(")) {
      throw new RowFilter.UndecidedException();
    }
    do {
      // All values of a list are of its one column.
      KeyType type = types.get(Math.min(values.size(), types.size() - 1));
      values.add(skip("'") ? type.ofText(quoted()) : bare(type));
    } while (skip(", "));
    if (!skip(")")) {
      throw new RowFilter.UndecidedException();
    }
    return values;
  }

  private String quoted() {
    StringBuilder value = new StringBuilder();
    do {
      int end = text.indexOf('\'', at);
      value.append(text, at, end + 1);
      at = end + 1;
    } while (skip("'"));
    return value.substring(0, value.length() - 1);
  }

  private @Nullable Object bare(KeyType type) {
    int start = at;
    while (",)".indexOf(text.charAt(at)) < 0) {
      at++;
    }
    String word = text.substring(start, at);
    return switch (word) {
      case "NULL" -> null;
      case "MINVALUE", "MAXVALUE" -> Unbounded.valueOf(word);
      default -> type.ofText(word);
    };
  }

  private boolean skip(String expected) {
    boolean found = text.startsWith(expected, at);
    at += found ? expected.length() : 0;
    return found;
  }
}
