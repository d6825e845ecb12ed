package io.combline.extractor.mysql.schema;

import org.jspecify.annotations.Nullable;

/**
 * A value that is known without asking the server.
 *
 * @param text the value as unescaped staging text, or null for NULL
 */
public record Constant(@Nullable String text) {
  public static final Constant NULL = new Constant(null);
}
