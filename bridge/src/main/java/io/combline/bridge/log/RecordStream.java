package io.combline.bridge.log;

import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;

/** The records of a running connector. */
public interface RecordStream extends AutoCloseable {
  /** Returns the next records, or none after a short wait. It fails once the stream is closed. */
  List<SourceRecord> poll();

  /** Returns the packed schema history up to a mark. */
  String history(long mark);

  /** Any thread may call it. */
  @Override
  void close();
}
