package io.combline.warehouse.offsets;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Remembers values from one batch to the next, and forgets each one that a batch has not asked for.
 */
public final class BatchCache<K, V> {
  private Map<K, V> previous = Map.of();
  private Map<K, V> current = new HashMap<>();

  public void startBatch() {
    previous = current;
    current = new HashMap<>();
  }

  public Optional<V> get(K key) {
    return Optional.ofNullable(current.computeIfAbsent(key, previous::get));
  }

  public void put(K key, V value) {
    current.put(key, value);
  }
}
