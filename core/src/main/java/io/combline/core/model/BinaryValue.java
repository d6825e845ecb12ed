package io.combline.core.model;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The value of a BINARY column. Unlike an array, it equals any other with the same content.
 *
 * @param array is not copied, since it may be huge, so nobody may change it
 */
@SuppressWarnings("ArrayRecordComponent")
public record BinaryValue(byte[] array) {
  public int length() {
    return array.length;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BinaryValue bytes && Arrays.equals(array, bytes.array);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(array);
  }

  /** Returns upper-case hexadecimal digits. */
  @Override
  public String toString() {
    return HexFormat.of().withUpperCase().formatHex(array);
  }
}
