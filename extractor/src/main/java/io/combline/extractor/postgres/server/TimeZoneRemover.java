package io.combline.extractor.postgres.server;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Takes TimeZone out of the start-up message, which the driver writes in one piece. */
final class TimeZoneRemover extends FilterOutputStream {
  /** A length and the protocol's version come before the settings. */
  private static final int HEADER_BYTES = 2 * Integer.BYTES;

  private static final int PROTOCOL = 3;

  private boolean done;

  TimeZoneRemover(OutputStream out) {
    super(out);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    ByteBuffer message = ByteBuffer.wrap(bytes, offset, length);
    if (done
        || length <= HEADER_BYTES
        || message.getInt() != length
        || message.getShort() != PROTOCOL) {
      out.write(bytes, offset, length);
      return;
    }
    done = true;
    byte[] rest =
        new String(
                bytes, offset + Integer.BYTES, length - Integer.BYTES, StandardCharsets.ISO_8859_1)
            .replaceFirst("(?<=\0DateStyle\0ISO\0)TimeZone\0[^\0]*\0", "")
            .getBytes(StandardCharsets.ISO_8859_1);
    int shorter = Integer.BYTES + rest.length;
    out.write(ByteBuffer.allocate(shorter).putInt(shorter).put(rest).array());
  }
}
