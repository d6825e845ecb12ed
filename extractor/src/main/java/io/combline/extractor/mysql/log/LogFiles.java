package io.combline.extractor.mysql.log;

import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.position.FileOffset;
import java.io.IOException;
import java.util.List;

/** Reads parts of one server's log beside the main stream. */
interface LogFiles {
  /** Events, and the connection that they come over. */
  record Stream(EventReader events, Runnable closer) implements AutoCloseable {
    @Override
    public void close() {
      closer.run();
    }
  }

  /** Oldest first. */
  List<String> names();

  /** Stops at the end of the log. */
  Stream read(FileOffset from) throws IOException;
}
