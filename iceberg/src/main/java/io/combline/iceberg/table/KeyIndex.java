package io.combline.iceberg.table;

import io.combline.changes.KeyTable;
import io.combline.changes.NetChanges;
import io.combline.changes.RowKey;
import io.combline.core.ComblineException;
import io.combline.core.util.TemporaryFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The position of each key in one data file, which never changes. The keys are in a temporary file,
 * outside the heap. It also remembers the positions in the last delete file that was written.
 */
final class KeyIndex implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KeyIndex.class);

  /** Each piece is built in the heap, and has the keys of some consecutive rows. */
  private final List<KeyTable> pieces = new ArrayList<>();

  private @Nullable FileChannel file;
  private boolean complete = true;
  private String deleteFile = "";
  private @Nullable PositionDeleteIndex deleted;

  private KeyIndex() {}

  static KeyIndex build(FileScanTask data, DataFileReader keyReader) {
    KeyIndex index = new KeyIndex();
    try {
      long rows = data.file().recordCount();
      index.pieces.add(new KeyTable(rows, NetChanges.MEMORY_BYTES));
      keyReader.read(
          data, Expressions.alwaysTrue(), (key, position) -> index.add(key, position, rows));
      index.moveLastPiece();
    } catch (RuntimeException | OutOfMemoryError e) {
      index.close();
      if (!(e instanceof ComblineException failure && TemporaryFiles.caused(failure))) {
        throw e;
      }
      LOG.debug("The data file is read for each batch instead", e);
    }
    if (!index.complete) {
      index.close();
    }
    return index;
  }

  private void add(@Nullable Object[] key, long position, long rows) {
    if (lastPiece().isFull()) {
      moveLastPiece();
      pieces.add(new KeyTable(rows - position, NetChanges.MEMORY_BYTES));
    }
    // Only another program's file could have a key twice.
    complete &= lastPiece().put(RowKey.of(key), (int) position) == KeyTable.ABSENT;
  }

  private KeyTable lastPiece() {
    return pieces.get(pieces.size() - 1);
  }

  private void moveLastPiece() {
    if (file == null) {
      file = TemporaryFiles.open("combline-keys");
    }
    lastPiece().moveTo(file);
  }

  /** Whether it has every row, and so may be asked. */
  boolean isComplete() {
    return complete;
  }

  long bytes() {
    return pieces.stream().mapToLong(KeyTable::bytes).sum();
  }

  void find(RowKey key, LongConsumer positions) {
    for (KeyTable piece : pieces) {
      int position = piece.get(key);
      if (position != KeyTable.ABSENT) {
        positions.accept(position);
      }
    }
  }

  /** Remembers a delete file's positions, which nobody else may change from now on. */
  void remember(DeleteFile written, PositionDeleteIndex positions) {
    deleteFile = written.location();
    deleted = positions;
  }

  /** Hands over the remembered positions, if they are all that the data file has. */
  Optional<PositionDeleteIndex> takeDeleted(FileScanTask data) {
    Optional<PositionDeleteIndex> positions = Optional.ofNullable(deleted);
    deleted = null;
    return positions.filter(
        unused ->
            data.deletes().stream().map(DeleteFile::location).toList().equals(List.of(deleteFile)));
  }

  /** The disk would otherwise stay in use until the garbage collector has ended the mappings. */
  @Override
  public void close() {
    complete = false;
    pieces.clear();
    try (FileChannel open = file) {
      file = null;
      if (open != null) {
        open.truncate(0);
      }
    } catch (IOException e) {
      LOG.debug("The file goes with its last mapping", e);
    }
  }
}
