package io.combline.hdfs.io;

import java.io.IOException;

/** The file system's own checksums show that a file's bytes have changed. Retrying cannot help. */
public final class CorruptBlockException extends IOException {
  private static final long serialVersionUID = 1;

  CorruptBlockException(IOException cause) {
    super(cause);
  }
}
