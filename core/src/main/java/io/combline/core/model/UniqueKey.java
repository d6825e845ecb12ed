package io.combline.core.model;

import java.util.List;

/** A declared primary or unique key, with its column ids in key order. */
public record UniqueKey(String name, boolean primary, List<Integer> columns) {
  public UniqueKey {
    columns = List.copyOf(columns);
  }
}
