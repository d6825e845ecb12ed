package io.combline.engine.cascade;

import io.combline.core.cascade.RowEdit;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;

/**
 * Lists the index entries of the rows that some edits have changed. One parent may have more
 * children than the heap has room for.
 */
final class EditedRows implements AutoCloseable {
  private static final int ENTRY_FIELD = 0;
  private static final int EDIT_FIELD = Long.BYTES;
  private static final Object[] NO_VALUES = {};

  private final List<RowEdit> edits;
  private final ScratchMemory memory = new ScratchMemory();
  private final RowLog log = new RowLog(memory, Long.BYTES + Integer.BYTES);

  EditedRows(List<RowEdit> edits) {
    this.edits = edits;
  }

  /** Returns what takes the entries of the edit with that index. */
  LongConsumer collectorFor(int edit) {
    return entry -> {
      long row = log.add(NO_VALUES);
      log.putLong(row, ENTRY_FIELD, entry);
      log.putInt(row, EDIT_FIELD, edit);
    };
  }

  boolean isEmpty() {
    return log.end() == RowLog.NONE;
  }

  void forEach(ObjLongConsumer<RowEdit> action) {
    log.forEachSince(
        RowLog.NONE,
        row ->
            action.accept(edits.get(log.getInt(row, EDIT_FIELD)), log.getLong(row, ENTRY_FIELD)));
  }

  @Override
  public void close() {
    memory.close();
  }
}
