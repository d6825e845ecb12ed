package io.combline.hdfs.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes lists as objects that are keyed by id, so that a merge patch names only the entries that
 * changed. To make a patch, each of two states is written without the entries that the other
 * shares, which costs only as much as their difference.
 */
final class KeyedLists {
  /** Writes a value, without what its counterpart in the other state shares with it. */
  interface Writer<T> {
    JsonNode write(T value, @Nullable T other);
  }

  private KeyedLists() {}

  /**
   * @param other the object that has this list in the other state, or null to write every entry
   */
  static <H, T> ObjectNode write(
      H holder,
      @Nullable H other,
      Function<H, Collection<T>> list,
      Function<T, Object> id,
      Writer<T> writer) {
    Map<Object, T> others = new HashMap<>();
    if (other != null) {
      list.apply(other).forEach(entry -> others.put(id.apply(entry), entry));
    }
    ObjectNode object = Document.object();
    for (T entry : list.apply(holder)) {
      Object key = id.apply(entry);
      T counterpart = others.get(key);
      if (!entry.equals(counterpart)) {
        object.set(key.toString(), writer.write(entry, counterpart));
      }
    }
    return object;
  }

  /** Returns a member of the counterpart in the other state, or null if there is no counterpart. */
  static <H, T> @Nullable T of(@Nullable H other, Function<H, @Nullable T> member) {
    return other == null ? null : member.apply(other);
  }
}
