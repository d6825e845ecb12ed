package io.combline.extractor.postgres.log;

import io.combline.extractor.postgres.server.SqlSession;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Gives pgoutput's messages, for whole transactions in the order of their commits. */
interface MessageSource {
  /** Returns the next message if it has begun to arrive, and otherwise null. */
  @Nullable ByteBuffer poll() throws SQLException;

  /** Returns how far the server has read its log. */
  long received();

  /** Waits for the next message of a transaction. */
  default ByteBuffer next() throws SQLException {
    for (ByteBuffer message = poll(); ; message = poll()) {
      if (message != null) {
        return message;
      }
      SqlSession.pause(1);
    }
  }
}
