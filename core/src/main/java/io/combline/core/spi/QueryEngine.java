package io.combline.core.spi;

import io.combline.core.model.BucketSums;
import io.combline.core.model.Table;
import io.combline.core.model.TimeEncoding;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * A system such as Hive, which reads a source's files where they lie and can merge them. The engine
 * treats it as one more reader of commits, which a source may gain or lose.
 */
public interface QueryEngine {
  /** Reads tables through their views, as any client would. */
  interface Reader extends AutoCloseable {
    /**
     * Gives a table's rows as inserts. If its view has other columns, the failure is not an outside
     * one.
     */
    void read(Table table, RowSink sink);

    /**
     * Has the engine sum up the rows of some views, which is much faster than reading them. The
     * result is by table id, and lacks the tables for which that is not possible.
     */
    Map<Long, SummedView> sum(List<Table> tables);

    @Override
    void close();
  }

  /** A view whose rows have been summed up. */
  interface SummedView {
    BucketSums sums();

    /** Does as {@link Reader#read}, for the rows of some buckets. */
    void read(BitSet buckets, RowSink sink);
  }

  /** Each owner of the source opens the views once. This does not connect yet. */
  Views openViews();

  /** Each owner of the source opens its maintenance once. This does not connect yet. */
  Maintenance openMaintenance(Compactions compactions);

  Reader openReader();

  /** Connects, and returns the fastest encoding that the server reads and writes exactly. */
  TimeEncoding timeEncoding();
}
