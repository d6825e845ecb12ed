package io.combline.extractor.postgres.schema;

import java.util.Map;

/**
 * The labels of an enum, for a column whose type is that enum or an array of it.
 *
 * @param rows maps each label to the id of its catalog row and of the transaction that wrote that
 *     row, with a colon between them
 */
public record EnumLabels(boolean array, Map<String, String> rows) {
  public static final EnumLabels NONE = new EnumLabels(false, Map.of());
}
