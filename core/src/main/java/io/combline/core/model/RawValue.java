package io.combline.core.model;

/**
 * A date, time or decimal that Hive cannot hold, such as {@code 0000-00-00} or {@code NaN}. Storage
 * keeps it in a second field beside its column.
 *
 * @param text the value as the source prints it
 */
public record RawValue(String text) {}
