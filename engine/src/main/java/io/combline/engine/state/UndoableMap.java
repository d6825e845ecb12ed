package io.combline.engine.state;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A map that can remember what a transaction has changed in it, at a cost for each change only. */
final class UndoableMap<K, V> {
  private final Supplier<Map<K, V>> newMap;
  private final Map<K, V> entries;

  /** For each key that the open transaction has written, this has the earlier value, if any. */
  private final Map<K, Optional<V>> overwritten;

  private boolean inTransaction;

  UndoableMap(Supplier<Map<K, V>> newMap) {
    this.newMap = newMap;
    this.entries = newMap.get();
    this.overwritten = new LinkedHashMap<>();
  }

  Map<K, V> view() {
    return Collections.unmodifiableMap(entries);
  }

  Optional<V> get(K key) {
    return Optional.ofNullable(entries.get(key));
  }

  void put(K key, V value) {
    remember(key, entries.put(key, value));
  }

  Optional<V> remove(K key) {
    V old = entries.remove(key);
    if (old != null) {
      remember(key, old);
    }
    return Optional.ofNullable(old);
  }

  private void remember(K key, @Nullable V old) {
    if (inTransaction) {
      overwritten.putIfAbsent(key, Optional.ofNullable(old));
    }
  }

  void beginTransaction() {
    inTransaction = true;
  }

  /** Keeps the open transaction's changes, and forgets the earlier values. */
  void endTransaction() {
    inTransaction = false;
    overwritten.clear();
  }

  Set<K> keysWrittenInTransaction() {
    return Collections.unmodifiableSet(overwritten.keySet());
  }

  Optional<V> beforeTransaction(K key) {
    return overwritten.getOrDefault(key, get(key));
  }

  boolean changedInTransaction() {
    return overwritten.keySet().stream().anyMatch(key -> !beforeTransaction(key).equals(get(key)));
  }

  /** Returns a copy of the map as it was before the open transaction. */
  Map<K, V> allBeforeTransaction() {
    Map<K, V> earlier = newMap.get();
    earlier.putAll(entries);
    overwritten.forEach((key, old) -> earlier.compute(key, (unused, now) -> old.orElse(null)));
    return earlier;
  }

  /** Replaces all entries, and ends any open transaction. */
  void reset(Map<K, V> all) {
    endTransaction();
    entries.clear();
    entries.putAll(all);
  }
}
