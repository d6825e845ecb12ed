package io.combline.engine;

import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.spi.PartWriter;
import io.combline.core.spi.TextSink;
import io.combline.hdfs.io.SourceFolder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;

/** Writes a part as staging lines, which is much cheaper than Parquet. */
final class TextPartWriter extends TextSink implements PartWriter {
  private static final String NAME = "rows";

  private final SourceFolder folder;
  private final Folder part;
  private final Runnable afterRow;
  private final StringBuilder text = new StringBuilder();
  private long rows;

  TextPartWriter(SourceFolder folder, Folder part, Runnable afterRow) {
    this.folder = folder;
    this.part = part;
    this.afterRow = afterRow;
  }

  @Override
  public void beginInsert() {
    text.append("I\1" + "0\1" + "0");
  }

  @Override
  public void nullValue() {
    raw(Rows.NULL);
  }

  @Override
  public void text(byte[] utf8, int offset, int length) {
    text.append('\1').append(new String(utf8, offset, length, StandardCharsets.UTF_8));
  }

  @Override
  public void binary(byte[] bytes, int offset, int length) {
    throw new UnsupportedOperationException("No simulated column is binary");
  }

  @Override
  public void endRow() {
    text.append('\n');
    rows++;
    afterRow.run();
  }

  @Override
  public Part finish() {
    byte[] bytes = text.toString().getBytes(StandardCharsets.UTF_8);
    List<DataFile> files =
        rows == 0 ? List.of() : List.of(new DataFile(NAME, bytes.length, 0, rows));
    files.forEach(file -> folder.write(part.path() + "/" + NAME, out -> out.write(bytes)));
    return new Part(part.id(), part.version(), rows, bytes.length, List.of(), List.of(), files);
  }

  @Override
  public Set<Integer> rawColumns() {
    return Set.of();
  }

  @Override
  public void close() {}
}
