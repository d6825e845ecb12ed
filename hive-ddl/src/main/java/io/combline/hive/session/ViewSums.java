package io.combline.hive.session;

import io.combline.core.ComblineException;
import io.combline.core.model.BucketSums;
import io.combline.core.model.Column;
import io.combline.core.model.Table;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.OtherColumnsException;
import io.combline.core.spi.QueryEngine;
import io.combline.core.spi.RowSink;
import io.combline.hive.sql.HashedView;
import io.combline.hive.sql.HiveQl;
import io.combline.hive.sql.Templates;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has Hive sum up the rows of live views, several of them in one job. */
final class ViewSums {
  private static final Logger LOG = LoggerFactory.getLogger(ViewSums.class);
  private static final String MACROS = "row-hashes";

  /** Tez's default sort buffer is enough for about 30 live views in a query. */
  private static final int VIEWS_PER_QUERY = 25;

  /** The time to compile a query grows faster than the number of its columns. */
  private static final int COLUMNS_PER_QUERY = 250;

  private static final int SUMS_PER_FETCH = 10_000;

  private record Summed(LiveViewReader reader, Table table, HashedView view, BucketSums sums)
      implements QueryEngine.SummedView {
    @Override
    public void read(BitSet buckets, RowSink sink) {
      Map<String, ?> variables = Map.of("view", view, "buckets", buckets.stream().boxed().toList());
      reader.read(table, Templates.render("bucket-rows", MACROS, variables), sink);
    }
  }

  private final LiveViewReader reader;
  private final Map<Long, QueryEngine.SummedView> done = new HashMap<>();
  private final List<Summed> waiting = new ArrayList<>();

  private ViewSums(LiveViewReader reader) {
    this.reader = reader;
  }

  static Map<Long, QueryEngine.SummedView> of(LiveViewReader reader, List<Table> tables) {
    ViewSums sums = new ViewSums(reader);
    tables.stream()
        .filter(table -> width(table) <= COLUMNS_PER_QUERY)
        .forEach(table -> attempt(() -> sums.describe(table)).ifPresent(sums::add));
    sums.sumWaiting();
    return sums.done;
  }

  private static int width(Table table) {
    return table.requireServed().schema().columns().size();
  }

  /** The rows of a view without sums are read, which meets any real fault again and reports it. */
  private static <T> Optional<T> attempt(Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (HiveErrors.ConnectionLost e) {
      throw e;
    } catch (ComblineException e) {
      LOG.debug("The rows are read instead. {}", e.getMessage());
      return Optional.empty();
    }
  }

  /** Throws unless the view has the table's columns and types, on which the hashes rely. */
  private Summed describe(Table table) {
    String name = HiveQl.qualified(Objects.requireNonNull(table.publishedName()));
    // Each further line of a comment comes as a row without a name.
    List<List<String>> described =
        reader.hive().show("DESCRIBE " + name).stream()
            .filter(row -> !row.get(0).isBlank())
            .toList();
    List<String> names = described.stream().map(row -> row.get(0)).toList();
    int[] raw = ViewColumns.rawIndexes(table, names);
    TableSchema schema = table.requireServed().schema();
    List<HashedView.HashedColumn> columns = new ArrayList<>();
    for (Column column : schema.columns()) {
      int index = columns.size();
      if (!described.get(index).get(1).equalsIgnoreCase(column.type().toString())) {
        throw OtherColumnsException.inHive();
      }
      String rawName = raw[index] < 0 ? "" : HiveQl.quoted(names.get(raw[index]));
      columns.add(
          new HashedView.HashedColumn(HiveQl.quoted(names.get(index)), column.type(), rawName));
    }
    List<HashedView.HashedColumn> bucketColumns =
        BucketSums.columns(schema).stream()
            .map(schema.columns()::indexOf)
            .map(columns::get)
            .toList();
    BucketSums sums = new BucketSums(table.requireServed());
    return new Summed(
        reader, table, new HashedView(name, columns, bucketColumns, sums.size()), sums);
  }

  private void add(Summed next) {
    int columns = waiting.stream().mapToInt(one -> width(one.table())).sum();
    if (waiting.size() == VIEWS_PER_QUERY || columns + width(next.table()) > COLUMNS_PER_QUERY) {
      sumWaiting();
    }
    waiting.add(next);
  }

  private void sumWaiting() {
    if (!waiting.isEmpty()) {
      attempt(this::query).ifPresent(all -> all.forEach(one -> done.put(one.table().id(), one)));
      waiting.clear();
    }
  }

  private List<Summed> query() {
    Map<String, ?> variables = Map.of("views", waiting.stream().map(Summed::view).toList());
    return reader
        .hive()
        .query(
            Templates.render("bucket-sums", MACROS, variables),
            rows -> {
              rows.setFetchSize(SUMS_PER_FETCH);
              while (rows.next()) {
                waiting
                    .get(rows.getInt(1))
                    .sums()
                    .add(rows.getInt(2), rows.getLong(3), rows.getLong(4));
              }
              return waiting;
            });
  }
}
