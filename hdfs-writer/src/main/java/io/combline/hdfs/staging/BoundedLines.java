package io.combline.hdfs.staging;

import io.combline.core.ComblineException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads lines of UTF-8, and refuses one over the {@link RowLimit} before it fills the heap. */
final class BoundedLines {
  private final InputStream in;
  private final byte[] buffer = new byte[1 << 16];
  private int start;
  private int end;

  BoundedLines(InputStream in) {
    this.in = in;
  }

  /** Null at the end. */
  @Nullable String next() throws IOException {
    List<byte[]> pieces = new ArrayList<>();
    int length = 0;
    while (start < end || fill()) {
      int from = start;
      int at = from;
      while (at < end && buffer[at] != '\n') {
        at++;
      }
      start = at + 1;
      if (at < end && pieces.isEmpty()) {
        return new String(buffer, from, at - from, StandardCharsets.UTF_8);
      }
      length += at - from;
      if (length > RowLimit.LINE_BYTES) {
        // A staged line is read even if a later one deletes its row.
        throw ComblineException.check(
            RowLimit.exceeded().getMessage()
                + " If the source no longer has that row, run `combline recopy` for the table.");
      }
      pieces.add(Arrays.copyOfRange(buffer, from, at));
      if (at < end) {
        break;
      }
    }
    if (pieces.isEmpty()) {
      return null;
    }
    ByteBuffer line = ByteBuffer.allocate(length);
    pieces.forEach(line::put);
    pieces.clear();
    return new String(line.array(), StandardCharsets.UTF_8);
  }

  private boolean fill() throws IOException {
    start = 0;
    end = in.readNBytes(buffer, 0, buffer.length);
    return end > 0;
  }
}
