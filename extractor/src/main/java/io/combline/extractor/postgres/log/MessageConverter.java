package io.combline.extractor.postgres.log;

import io.combline.extractor.postgres.server.TextConverter;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Converts the text in one of pgoutput's messages from the database's encoding to UTF-8. */
final class MessageConverter {
  private final TextConverter text;
  private final ByteBuffer message;
  private final ByteBuffer in;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  /** The message up to here is in {@link #out}. */
  private int copied;

  /**
   * @param message is positioned at its kind
   */
  MessageConverter(TextConverter text, ByteBuffer message) {
    this.text = text;
    this.message = message;
    this.in = message.duplicate();
  }

  /** Returns the message in UTF-8, or null if it is a row with a character that UTF-8 lacks. */
  @Nullable ByteBuffer convert() {
    switch (in.get()) {
      case 'R' -> relation();
      case 'I', 'U', 'D' -> {
        if (!rows()) {
          return null;
        }
      }
      default -> {}
    }
    if (copied == 0) {
      return message;
    }
    replace(in.limit(), in.limit());
    return ByteBuffer.wrap(out.toByteArray()).position(message.position());
  }

  private void relation() {
    skip(Integer.BYTES);
    name();
    name();
    skip(1);
    for (int left = in.getShort(); left > 0; left--) {
      skip(1);
      name();
      skip(2 * Integer.BYTES);
    }
  }

  private void name() {
    int start = in.position();
    int end = start;
    while (in.get(end) != 0) {
      end++;
    }
    in.position(end + 1);
    replace(start, end);
    out.writeBytes(text.readable(bytes(start, end)).getBytes(StandardCharsets.UTF_8));
  }

  /** Converts the old and the new row, whichever there are. */
  private boolean rows() {
    skip(Integer.BYTES);
    while (in.hasRemaining()) {
      skip(1);
      for (int left = in.getShort(); left > 0; left--) {
        if (in.get() == 't' && !value()) {
          return false;
        }
      }
    }
    return true;
  }

  private boolean value() {
    int length = in.getInt();
    int start = in.position();
    skip(length);
    if (isAscii(start, start + length)) {
      return true;
    }
    byte[] converted = text.toUtf8(bytes(start, start + length));
    if (converted == null) {
      return false;
    }
    replace(start - Integer.BYTES, start + length);
    out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(converted.length).array());
    out.writeBytes(converted);
    return true;
  }

  private boolean isAscii(int start, int end) {
    for (int i = start; i < end; i++) {
      if (in.get(i) < 0) {
        return false;
      }
    }
    return true;
  }

  /** Copies the message up to a range, and passes over that range. */
  private void replace(int start, int end) {
    out.writeBytes(bytes(copied, start));
    copied = end;
  }

  private byte[] bytes(int start, int end) {
    byte[] part = new byte[end - start];
    in.get(start, part);
    return part;
  }

  private void skip(int length) {
    in.position(in.position() + length);
  }
}
