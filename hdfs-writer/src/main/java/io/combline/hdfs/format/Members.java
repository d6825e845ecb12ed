package io.combline.hdfs.format;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A stored JSON value. A member that is missing or of another type is an {@link
 * IllegalArgumentException}.
 */
public record Members(JsonNode node) {
  public boolean has(String key) {
    return node.hasNonNull(key);
  }

  public Members get(String key) {
    return new Members(node.required(key));
  }

  public <T> @Nullable T orNull(String key, Function<Members, T> parser) {
    return has(key) ? parser.apply(get(key)) : null;
  }

  public String text() {
    return expect(node.isTextual()).textValue();
  }

  public String text(String key) {
    return get(key).text();
  }

  public @Nullable String textOrNull(String key) {
    return orNull(key, Members::text);
  }

  public List<String> texts() {
    return list(Members::text);
  }

  public long number() {
    return expect(node.isIntegralNumber()).longValue();
  }

  public long number(String key) {
    return get(key).number();
  }

  public int integer() {
    return expect(node.isIntegralNumber() && node.canConvertToInt()).intValue();
  }

  public int integer(String key) {
    return get(key).integer();
  }

  public boolean flag(String key) {
    Members member = get(key);
    return member.expect(member.node.isBoolean()).booleanValue();
  }

  /** Reads a list. It may be stored as an array, or as an object that is keyed by id. */
  public <T> List<T> list(Function<Members, T> parser) {
    return expect(node.isContainerNode()).valueStream().map(Members::new).map(parser).toList();
  }

  public <T> List<T> list(String key, Function<Members, T> parser) {
    return get(key).list(parser);
  }

  public <K, V> Map<K, V> map(
      String key, Function<String, K> keyParser, Function<Members, V> parser) {
    Members object = get(key);
    Map<K, V> values = new LinkedHashMap<>();
    object
        .expect(object.node.isObject())
        .forEachEntry(
            (name, value) -> values.put(keyParser.apply(name), parser.apply(new Members(value))));
    return values;
  }

  private JsonNode expect(boolean rightType) {
    if (!rightType) {
      throw new IllegalArgumentException("A member has the type " + node.getNodeType());
    }
    return node;
  }
}
