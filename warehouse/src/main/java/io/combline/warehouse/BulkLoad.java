package io.combline.warehouse;

import io.combline.core.ComblineException;
import io.combline.core.model.ColumnType;
import io.combline.hdfs.staging.RowLimit;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongBiFunction;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Sends rows to one table as tab-separated lines, some megabytes at a time. */
final class BulkLoad {
  private static final int CHUNK_BYTES = 4 << 20;

  /**
   * A long value is encoded this many characters at a time, so that it is in memory only once more.
   * Base64 needs a multiple of four.
   */
  private static final int PIECE_CHARACTERS = 1 << 16;

  private final ToLongBiFunction<String, InputStream> server;
  private final Dialect dialect;
  private final String sql;
  private final Field[] fields;
  private final int[] places;
  private final int[] maxBytes;

  /** The text that follows the pieces. */
  private final StringBuilder chunk = new StringBuilder();

  private final List<byte[]> pieces = new ArrayList<>();
  private long bytes;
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
    requireFit(values);
    chunk.append(header);
    for (int i = 0; i < fields.length; i++) {
      String stored = values[places[i]];
      if (stored != null && fields[i].type().kind() == ColumnType.Kind.BINARY) {
        requireRoom(fields[i], decodedBytes(stored), maxBytes[i]);
        appendBinary(stored);
      } else {
        appendValue(i, dialect.value(fields[i], stored));
      }
      chunk.append(i == fields.length - 1 ? '\n' : '\t');
    }
    lines++;
    if (chunk.length() >= PIECE_CHARACTERS) {
      endPiece();
    }
    if (bytes >= CHUNK_BYTES) {
      flush();
    }
  }

  private void requireFit(@Nullable String[] values) {
    long size = 0;
    for (int i = 0; i < values.length; i++) {
      String stored = values[i];
      if (stored != null) {
        size += fields[i].binary() ? decodedBytes(stored) : stored.length();
      }
    }
    if (size > RowLimit.BYTES) {
      throw RowLimit.exceeded();
    }
  }

  private static int decodedBytes(String base64) {
    return base64.length() / 4 * 3 - (base64.endsWith("==") ? 2 : base64.endsWith("=") ? 1 : 0);
  }

  private void appendBinary(String base64) {
    appendEscaped(dialect.hexPrefix());
    for (int from = 0; from < base64.length(); from += PIECE_CHARACTERS) {
      if (from > 0) {
        endPiece();
      }
      String part = base64.substring(from, Math.min(base64.length(), from + PIECE_CHARACTERS));
      chunk.append(HexFormat.of().formatHex(Base64.getDecoder().decode(part)));
    }
  }

  private void appendValue(int place, @Nullable String value) {
    if (value == null) {
      chunk.append(dialect == Dialect.VERTICA ? "" : "\\N");
      return;
    }
    Field field = fields[place];
    // No character takes more than three bytes.
    if (maxBytes[place] > 0 && value.length() > maxBytes[place] / 3) {
      requireRoom(field, value.getBytes(StandardCharsets.UTF_8).length, maxBytes[place]);
    }
    if (dialect == Dialect.VERTICA && field.text()) {
      chunk.append('=');
    }
    int from = 0;
    while (value.length() - from > PIECE_CHARACTERS) {
      int end = from + PIECE_CHARACTERS;
      end -= Character.isLowSurrogate(value.charAt(end)) ? 1 : 0;
      appendEscaped(value.substring(from, end));
      endPiece();
      from = end;
    }
    appendEscaped(value.substring(from));
  }

  private void endPiece() {
    byte[] piece = chunk.toString().getBytes(StandardCharsets.UTF_8);
    pieces.add(piece);
    bytes += piece.length;
    chunk.setLength(0);
  }

  private static void requireRoom(Field field, int size, int most) {
    if (most > 0 && size > most) {
      throw ComblineException.check(
          "Its column %s has a value of %,d bytes, and holds %,d. Shorten the value, or exclude the column."
              .formatted(field.name(), size, most));
    }
  }

  private void appendEscaped(String value) {
    boolean vertica = dialect == Dialect.VERTICA;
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
    endPiece();
    InputStream text =
        new SequenceInputStream(
            Collections.enumeration(pieces.stream().map(ByteArrayInputStream::new).toList()));
    long taken = server.applyAsLong(sql, dialect.gzip() ? gzip(text) : text);
    if (taken != lines) {
      throw ComblineException.check(
          "The target took %,d of %,d rows. See its log.".formatted(taken, lines));
    }
    pieces.clear();
    bytes = 0;
    lines = 0;
  }

  private static InputStream gzip(InputStream text) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      text.transferTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new ByteArrayInputStream(packed.toByteArray());
  }
}
