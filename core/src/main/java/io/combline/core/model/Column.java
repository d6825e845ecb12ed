package io.combline.core.model;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A source column.
 *
 * @param id positive; stays through renames and moves, and is never given to another column until
 *     the table is copied again
 * @param sourceType as the source declares it, such as {@code int unsigned} or {@code varchar(20)}
 * @param fill the value in rows written before the column was added, as unescaped staging text
 *     (base64 for binary); null for NULL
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
  private static final String HASH_KEY = "hashKey";

  public Column {
    attributes = Map.copyOf(attributes);
  }

  /**
   * The column that stores this one's hashes.
   *
   * @param keyPrint tells the hash's key from others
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

  /** The print of the key that its values are hashed with, if they are. */
  public Optional<String> hashKey() {
    return Optional.ofNullable(attributes.get(HASH_KEY));
  }

  /** The same values under another id, without what only the source needs. */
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

  /** The column's name in staging and base tables, which no rename touches. */
  public String storedName() {
    return "c" + id;
  }

  /** The name of the stored column that has the text of values Hive cannot hold. */
  public String storedRawName() {
    return storedName() + "_raw";
  }
}
