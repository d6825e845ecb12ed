package io.combline.extractor.mysql.log;

import io.combline.core.spi.TextSink;
import java.nio.charset.StandardCharsets;

/** Keeps the text of the one value that it was last given, which is empty for NULL. */
final class LastValueSink extends TextSink {
  private String text = "";

  String text() {
    return text;
  }

  @Override
  public void text(byte[] utf8, int offset, int length) {
    text = new String(utf8, offset, length, StandardCharsets.UTF_8);
  }

  @Override
  public void binary(byte[] bytes, int offset, int length) {
    text(bytes, offset, length);
  }

  @Override
  public void nullValue() {
    text = "";
  }
}
