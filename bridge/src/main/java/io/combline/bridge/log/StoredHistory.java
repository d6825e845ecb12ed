package io.combline.bridge.log;

import io.combline.bridge.dialect.BridgeDialect;
import io.debezium.document.Document;
import io.debezium.relational.history.HistoryRecord;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * A connector's schema history, which has the definitions of its tables. The connector runs ahead
 * of the reader, so a new record joins the history of a position only when the reader has got to
 * it.
 */
final class StoredHistory {
  private final List<String> reached = new ArrayList<>();
  private final Deque<Document> ahead = new ArrayDeque<>();
  private final BridgeDialect dialect;
  private String packed;

  /**
   * @param packed a result of {@link #through}, or empty text for a new history
   */
  StoredHistory(BridgeDialect dialect, String packed) {
    this.dialect = dialect;
    this.packed = packed;
    if (!packed.isEmpty()) {
      try (InputStream in =
          new InflaterInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(packed)))) {
        new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().forEach(reached::add);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  synchronized void add(Document record) {
    ahead.add(record);
  }

  synchronized List<Document> records() {
    return Stream.concat(reached.stream().map(Documents::parse), ahead.stream()).toList();
  }

  /** Returns the history up to a mark, compressed and without spaces. */
  synchronized String through(long mark) {
    int before = reached.size();
    while (!ahead.isEmpty() && markOf(ahead.peek()) <= mark) {
      reached.add(Documents.text(ahead.remove()));
    }
    if (reached.size() > before) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (OutputStream out = new DeflaterOutputStream(bytes)) {
        out.write(String.join("\n", reached).getBytes(StandardCharsets.UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      packed = Base64.getEncoder().encodeToString(bytes.toByteArray());
    }
    return packed;
  }

  private long markOf(Document record) {
    return dialect.mark(Documents.toMap(record.getDocument(HistoryRecord.Fields.POSITION)));
  }
}
