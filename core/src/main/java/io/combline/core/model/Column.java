package io.combline.core.model;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column of a source table.
 *
 * @param id a positive number that stays the same when the column is renamed or moved. No other
 *     column gets it until the table is copied again
 * @param sourceType the type as the source declares it, such as {@code int unsigned}
 * @param fill the value that the column has in rows from before it was added, which is usually its
 *     default at that time. It is text as in a staged line but without escapes, or null for NULL
 * @param attributes whatever else the source needs to remember, such as a character set
 */
public record Column(
    int id,
    String name,
    String sourceType,
    ColumnType type,
    boolean nullable,
    String comment,
    @Nullable String fill,
    Map<String, String> attributes) {
  /**
   * Starts the name of an attribute that has no bearing on how rows are read or stored. A source
   * may learn such a detail late, and a copy in progress goes on when it does.
   */
  public static final String DETAIL = "detail.";

  /** Names the attribute with a text column's character set, which only MySQL's tables have. */
  public static final String CHARSET = "charset";

  private static final String HASH_KEY = "hashKey";

  public Column {
    attributes = Map.copyOf(attributes);
  }

  /**
   * Returns the column that stores this one's values as hashes.
   *
   * @param keyPrint the fingerprint of the secret key that the values are hashed with
   */
  public Column hashed(String keyPrint, @Nullable String hashedFill) {
    return new Column(
        id,
        name,
        sourceType,
        ColumnType.of(ColumnType.Kind.STRING),
        nullable,
        comment,
        hashedFill,
        Map.of(HASH_KEY, keyPrint));
  }

  /** Returns the fingerprint of the key that the values are hashed with, if they are hashed. */
  public Optional<String> hashKey() {
    return Optional.ofNullable(attributes.get(HASH_KEY));
  }

  /** Returns this column with another id, and without the attributes that only the source needs. */
  public Column numbered(int newId) {
    return new Column(
        newId,
        name,
        sourceType,
        type,
        nullable,
        comment,
        fill,
        hashKey().map(print -> Map.of(HASH_KEY, print)).orElse(Map.of()));
  }

  /** Returns this column without the attributes that start with {@link #DETAIL}. */
  Column withoutDetails() {
    Map<String, String> kept = new HashMap<>(attributes);
    kept.keySet().removeIf(attribute -> attribute.startsWith(DETAIL));
    return new Column(id, name, sourceType, type, nullable, comment, fill, kept);
  }

  /** Returns the value that the column has in rows from before it was added, or null for NULL. */
  public @Nullable Object fillValue() {
    if (fill == null) {
      return null;
    }
    if (hasRawFill()) {
      return new RawValue(fill);
    }
    // A source may give a default with fewer digits of a second than storage writes.
    boolean isTime = type.kind() == ColumnType.Kind.TIMESTAMP;
    return TypedValues.parse(type, isTime ? TimeText.canonical(fill) : fill);
  }

  /** Whether Hive cannot hold the value of the rows from before the column was added. */
  public boolean hasRawFill() {
    if (fill == null || !type.mayNeedRaw()) {
      return false;
    }
    return type.withNaN() ? fill.equals("NaN") : !TimeText.isValid(fill);
  }

  /** Returns the column's name in staging and base tables, which no rename changes. */
  public String storedName() {
    return "c" + id;
  }

  /** Returns the name of the stored field for the values that Hive cannot hold. */
  public String storedRawName() {
    return storedName() + "_raw";
  }
}
