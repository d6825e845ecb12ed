package io.combline.warehouse.load;

import io.combline.changes.RowSizes;
import io.combline.core.ComblineException;
import io.combline.core.model.BinaryValue;
import io.combline.warehouse.dialect.BulkLoadFormat;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetColumnType;
import io.combline.warehouse.model.TargetTableSchema;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Sends rows to one table as tab-separated lines, some megabytes at a time. */
final class BulkLoader implements AutoCloseable {
  private static final int BYTES_PER_SEND = 4 << 20;

  /**
   * A long value is encoded this many characters or bytes at a time, so that it is in memory only
   * once more.
   */
  private static final int PIECE_LENGTH = 1 << 16;

  private final Supplier<WarehouseConnection.Load> server;
  private final BulkLoadFormat format;
  private final TargetColumn[] columns;
  private final TargetColumnType[] types;
  private final int[] sourceIndexes;

  /** The lines that are not sent yet are these encoded pieces, followed by {@link #tail}. */
  private final List<byte[]> pieces = new ArrayList<>();

  private final StringBuilder tail = new StringBuilder();
  private long bytes;
  private long lines;
  private long confirmedLines;

  /** This is null before the first lines are sent, and after the last. */
  private WarehouseConnection.@Nullable Load load;

  /**
   * @param server starts the dialect's load statement
   */
  BulkLoader(
      BulkLoadFormat format, TargetTableSchema schema, Supplier<WarehouseConnection.Load> server) {
    this.server = server;
    this.format = format;
    this.columns = schema.columns().toArray(TargetColumn[]::new);
    this.types = schema.columns().stream().map(schema::typeOf).toArray(TargetColumnType[]::new);
    this.sourceIndexes = schema.columns().stream().mapToInt(schema::sourceIndex).toArray();
  }

  /**
   * @param header the values that go before the row's, each with a tab after it
   * @param values one for each of the source's columns
   */
  void add(String header, @Nullable Object[] values) {
    RowSizes.requireFit(values);
    tail.append(header);
    for (int i = 0; i < columns.length; i++) {
      Object value = values[sourceIndexes[i]];
      if (value instanceof BinaryValue binary) {
        requireRoom(i, binary.length());
        appendBinary(binary.array());
      } else {
        appendText(i, format.text(columns[i], value));
      }
      tail.append(i == columns.length - 1 ? '\n' : '\t');
    }
    lines++;
    if (tail.length() >= PIECE_LENGTH) {
      endPiece();
    }
    if (bytes >= BYTES_PER_SEND) {
      flush();
    }
  }

  private void appendBinary(byte[] value) {
    appendEscaped(format.hexPrefix());
    for (int from = 0; from < value.length; from += PIECE_LENGTH) {
      if (from > 0) {
        endPiece();
      }
      tail.append(
          HexFormat.of().formatHex(value, from, Math.min(value.length, from + PIECE_LENGTH)));
    }
  }

  private void appendText(int index, @Nullable String value) {
    if (value == null) {
      tail.append(format.nullMarker());
      return;
    }
    TargetColumnType type = types[index];
    // No Java character takes more than three bytes, so a shorter value need not be measured.
    if (type.maxBytes() > 0 && value.length() > type.maxBytes() / 3) {
      requireRoom(index, value.getBytes(StandardCharsets.UTF_8).length);
    }
    if (type.isText()) {
      tail.append(format.textPrefix());
    }
    int from = 0;
    while (value.length() - from > PIECE_LENGTH) {
      int end = from + PIECE_LENGTH;
      // The two halves of a surrogate pair must be encoded together.
      end -= Character.isLowSurrogate(value.charAt(end)) ? 1 : 0;
      appendEscaped(value.substring(from, end));
      endPiece();
      from = end;
    }
    appendEscaped(value.substring(from));
  }

  private void endPiece() {
    byte[] piece = tail.toString().getBytes(StandardCharsets.UTF_8);
    pieces.add(piece);
    bytes += piece.length;
    tail.setLength(0);
  }

  private void requireRoom(int index, int size) {
    int most = types[index].maxBytes();
    if (most > 0 && size > most) {
      throw ComblineException.check(
          "Its column %s has a value of %,d bytes, and holds %,d. Shorten the value, or exclude the column."
              .formatted(columns[index].name(), size, most));
    }
  }

  private void appendEscaped(String value) {
    int done = 0;
    for (int at = 0; at < value.length(); at++) {
      char next = value.charAt(at);
      if (next == '\\' || next == '\t' || next == '\n' || next == '\r') {
        tail.append(value, done, at).append('\\').append(format.escape(next));
        done = at + 1;
      }
    }
    tail.append(done == 0 ? value : value.substring(done));
  }

  private void flush() {
    endPiece();
    if (bytes > 0) {
      InputStream text =
          new SequenceInputStream(
              Collections.enumeration(pieces.stream().map(ByteArrayInputStream::new).toList()));
      if (load == null) {
        load = server.get();
      }
      confirmedLines += load.send(format.loadsGzip() ? gzip(text) : text);
    }
    pieces.clear();
    bytes = 0;
  }

  /** Sends the remaining lines, and throws unless the server has taken them all. */
  void finish() {
    flush();
    close();
    if (confirmedLines != lines) {
      throw ComblineException.check(
          "The target took %,d of %,d rows. See its log.".formatted(confirmedLines, lines));
    }
  }

  /** Ends the statement, even if the load was given up, so that the connection is free again. */
  @Override
  public void close() {
    WarehouseConnection.Load open = load;
    load = null;
    if (open != null) {
      confirmedLines += open.finish();
    }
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
