package io.combline.warehouse;

import io.combline.core.ComblineException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongBiFunction;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Sends rows to one table as tab-separated lines, some megabytes at a time. */
final class BulkLoad {
  private static final int CHUNK_CHARACTERS = 4 << 20;

  /** A row is in memory several times over on its way. */
  private static final long MAX_ROW_CHARACTERS =
      Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 24);

  private final ToLongBiFunction<String, InputStream> server;
  private final Dialect dialect;
  private final String sql;
  private final Field[] fields;
  private final int[] places;
  private final int[] maxBytes;
  private final StringBuilder chunk = new StringBuilder();
  private long lines;

  /**
   * @param server as {@link Session#load}
   * @param header the table's columns that go before the fields
   * @param columns its column for each field
   */
  BulkLoad(
      Dialect dialect,
      ToLongBiFunction<String, InputStream> server,
      String table,
      List<String> header,
      List<String> columns,
      Shape shape) {
    this.server = server;
    this.dialect = dialect;
    this.sql =
        Session.render(
            dialect,
            "load",
            Map.of("table", table, "header", header, "columns", columns, "fields", shape.fields()));
    this.fields = shape.fields().toArray(Field[]::new);
    this.places =
        shape.fields().stream().mapToInt(field -> shape.place(field.columnId())).toArray();
    this.maxBytes = shape.fields().stream().mapToInt(Field::maxBytes).toArray();
  }

  /**
   * @param header the header's values, each with a tab after it
   * @param values one for each of the source's columns, as they are stored
   */
  void add(String header, @Nullable String[] values) {
    chunk.append(header);
    long characters = 0;
    for (int i = 0; i < fields.length; i++) {
      String stored = values[places[i]];
      characters += stored == null ? 0 : stored.length();
      if (characters > MAX_ROW_CHARACTERS) {
        throw ComblineException.check(
            "It has a row of over %,d bytes, too large for this heap. Raise -Xmx in COMBLINE_OPTS."
                .formatted(MAX_ROW_CHARACTERS));
      }
      String value = dialect.value(fields[i], stored);
      if (value == null) {
        chunk.append(dialect == Dialect.VERTICA ? "" : "\\N");
      } else {
        requireRoom(fields[i], value, maxBytes[i]);
        append(fields[i], value);
      }
      chunk.append(i == fields.length - 1 ? '\n' : '\t');
    }
    lines++;
    if (chunk.length() >= CHUNK_CHARACTERS) {
      flush();
    }
  }

  private static void requireRoom(Field field, String value, int most) {
    // No character takes more than three bytes.
    if (most > 0 && value.length() > most / 3) {
      int bytes =
          field.binary()
              ? (value.length() - "0x".length()) / 2
              : value.getBytes(StandardCharsets.UTF_8).length;
      if (bytes > most) {
        throw ComblineException.check(
            "Its column %s has a value of %,d bytes, and holds %,d. Shorten the value, or exclude the column."
                .formatted(field.name(), bytes, most));
      }
    }
  }

  private void append(Field field, String value) {
    boolean vertica = dialect == Dialect.VERTICA;
    if (vertica && field.text()) {
      chunk.append('=');
    }
    int done = 0;
    for (int at = 0; at < value.length(); at++) {
      char next = value.charAt(at);
      if (next == '\\' || next == '\t' || next == '\n' || next == '\r') {
        // Vertica takes whatever follows a backslash as itself.
        char escaped = vertica ? next : "\\tnr".charAt("\\\t\n\r".indexOf(next));
        chunk.append(value, done, at).append('\\').append(escaped);
        done = at + 1;
      }
    }
    chunk.append(done == 0 ? value : value.substring(done));
  }

  /** Sends what is left. */
  void flush() {
    if (lines == 0) {
      return;
    }
    byte[] bytes = chunk.toString().getBytes(StandardCharsets.UTF_8);
    long taken =
        server.applyAsLong(sql, new ByteArrayInputStream(dialect.gzip() ? gzip(bytes) : bytes));
    if (taken != lines) {
      throw ComblineException.check(
          "The target took %,d of %,d rows. See its log.".formatted(taken, lines));
    }
    chunk.setLength(0);
    lines = 0;
  }

  private static byte[] gzip(byte[] bytes) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.toByteArray();
  }
}
