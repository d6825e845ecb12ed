package io.combline.extractor.mysql.log;

import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.position.FileOffset;
import java.io.IOException;
import java.util.List;

/** Reads parts of one server's log on connections other than the main one. */
interface LogFiles {
  /** Events, and the connection that they come over. */
  record Stream(EventReader events, Runnable closer) implements AutoCloseable {
    @Override
    public void close() {
      closer.run();
    }
  }

  /** Returns the names of the log's files, oldest first. */
  List<String> names();

  /** Opens a stream that stops at the end of the log. */
  Stream read(FileOffset from) throws IOException;
}
