package io.combline.core.util;

import io.combline.core.ComblineException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Files in {@code java.io.tmpdir} that vanish when they are closed. */
public final class TemporaryFiles {
  /** This cause tells a failure of a temporary file from a failure of storage. */
  private static final class Failure extends IOException {
    private static final long serialVersionUID = 1;

    Failure(IOException cause) {
      super(cause.getMessage(), cause);
    }
  }

  private TemporaryFiles() {}

  public static FileChannel open(String prefix) {
    try {
      return FileChannel.open(
          Files.createTempFile(prefix, null),
          StandardOpenOption.READ,
          StandardOpenOption.WRITE,
          StandardOpenOption.DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  public static ComblineException failure(IOException e) {
    return ComblineException.outside(
        "Cannot spill to %s: %s. Free some space, or set -Djava.io.tmpdir in COMBLINE_OPTS."
            .formatted(System.getProperty("java.io.tmpdir"), e.getMessage()),
        new Failure(e));
  }

  public static boolean caused(ComblineException e) {
    return e.getCause() instanceof Failure;
  }
}
