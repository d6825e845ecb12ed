package io.combline.extractor.postgres.server;

import io.combline.core.jdbc.KeepAliveSockets;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/**
 * Makes the sockets of log connections, which read through a {@link BatchingInputStream}. That lies
 * beneath TLS, where it sees how much has really arrived.
 */
public final class LogSockets extends KeepAliveSockets {
  private static final int BUFFER_BYTES = 1 << 17;

  @Override
  public Socket createSocket() throws IOException {
    return probing(
        new Socket() {
          private @Nullable InputStream buffered;

          @Override
          public synchronized InputStream getInputStream() throws IOException {
            if (buffered == null) {
              buffered =
                  new BufferedInputStream(
                      new BatchingInputStream(super.getInputStream()), BUFFER_BYTES);
            }
            return buffered;
          }
        });
  }
}
