package io.combline.script;

import io.combline.changes.output.OutputColumn;
import io.combline.core.model.TypedRow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One file of a batch. It is created at its first row, so a batch has no empty file. */
final class RowFile implements Consumer<TypedRow>, AutoCloseable {
  private final Path file;
  private final RowFormat format;
  private final List<OutputColumn> columns;
  private RowFormat.@Nullable RowWriter writer;

  RowFile(Path folder, String stem, RowFormat format, List<OutputColumn> columns) {
    this.file = folder.resolve(stem + "." + format);
    this.format = format;
    this.columns = columns;
  }

  @Override
  public void accept(TypedRow row) {
    try {
      if (writer == null) {
        writer = format.open(columns, Files.newOutputStream(file));
      }
      writer.write(row.values());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns its name, or no name if it has no rows. */
  List<String> names() {
    return writer == null ? List.of() : List.of(file.getFileName().toString());
  }

  @Override
  public void close() {
    try {
      if (writer != null) {
        writer.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
