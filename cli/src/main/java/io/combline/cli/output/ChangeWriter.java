package io.combline.cli.output;

import io.combline.changes.RowChange;

/** Prints changes. Each method throws if the output is closed or full. */
public interface ChangeWriter {
  void write(RowChange change);

  /** Ends the output. Without this, some changes may be missing from it. */
  void finish();
}
