package io.combline.changes;

import io.combline.core.model.Part;
import io.combline.core.model.Partitioning;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.PartWriter;
import io.combline.core.spi.TypedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes a merge's rows into one part after another. No part is begun before it has a row. */
final class NewParts implements AutoCloseable {
  private final Supplier<PartWriter> writers;
  private final long mostRows;
  private final List<Part> written = new ArrayList<>();
  private @Nullable PartWriter open;
  private long rows;
  private String period = Partitioning.MIXED;

  /**
   * @param mostRows a part ends by itself when it has this many rows
   */
  NewParts(Supplier<PartWriter> writers, long mostRows) {
    this.writers = writers;
    this.mostRows = mostRows;
  }

  /** Writes some rows into parts that have no others. */
  void write(MergedRows merged) {
    write(Partitioning.MIXED, merged.result());
  }

  /** Writes the rows of one period into parts that have no others. */
  void write(String periodOfRows, MergedRows.RowSource source) {
    period = periodOfRows;
    source.forEach(this::add);
    endPart();
  }

  private void add(TypedRow row) {
    if (open == null) {
      open = writers.get();
    }
    TypedRows.push(row, open);
    if (++rows == mostRows) {
      endPart();
    }
  }

  private void endPart() {
    if (open != null) {
      written.add(open.finish().withPeriod(period));
      close();
    }
  }

  List<Part> written() {
    return List.copyOf(written);
  }

  @Override
  public void close() {
    PartWriter ending = open;
    open = null;
    rows = 0;
    if (ending != null) {
      ending.close();
    }
  }
}
