package io.combline.warehouse.model;

/**
 * A column's type in one warehouse.
 *
 * @param declaration the type as CREATE TABLE spells it
 * @param maxBytes the size of the longest text or binary value, or zero if only the server knows it
 */
public record TargetColumnType(String declaration, boolean isText, int maxBytes) {
  /** Returns a type that is not text and declares no size. */
  public static TargetColumnType of(String declaration) {
    return new TargetColumnType(declaration, false, 0);
  }

  public static TargetColumnType unboundedText(String declaration) {
    return new TargetColumnType(declaration, true, 0);
  }
}
