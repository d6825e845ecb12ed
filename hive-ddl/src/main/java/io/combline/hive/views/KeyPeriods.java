package io.combline.hive.views;

import io.combline.core.model.History;
import io.combline.core.model.HistoryColumns;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TableSchema;
import io.combline.hive.catalog.LineHeader;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.sql.FieldMapping;
import io.combline.hive.sql.KeyPeriod;
import io.combline.hive.sql.MergeOnReadQuery;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableScan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Divides a history's lines at each copy that gave its table another key.
 *
 * @param shown the columns in which all lines are shown
 * @param linesOf names the view with a version's lines
 */
record KeyPeriods(History history, TableSchema shown, Function<SchemaVersion, ViewName> linesOf) {
  List<KeyPeriod> all() {
    List<HistoryEpoch> epochs =
        history.epochs().stream().filter(epoch -> epoch.kind() == HistoryEpoch.Kind.ROWS).toList();
    List<KeyPeriod> periods = new ArrayList<>();
    List<Long> ends = new ArrayList<>();
    long first = epochs.get(0).since();
    for (int i = 1; i < epochs.size(); i++) {
      HistoryEpoch earlier = epochs.get(i - 1);
      long since = epochs.get(i).since();
      if (since == earlier.since()) {
        continue;
      }
      ends.add(since);
      if (!earlier.hasKeyOf(epochs.get(i))) {
        periods.add(period(earlier, "seqno BETWEEN %d AND %d".formatted(first, since - 1), ends));
        ends.clear();
        first = since;
      }
    }
    periods.add(period(epochs.get(epochs.size() - 1), "seqno >= " + first, ends));
    return periods;
  }

  /** The key of that time has fields of its own, since the table may no longer have its columns. */
  private KeyPeriod period(HistoryEpoch last, String range, List<Long> ends) {
    TableSchema then = HistoryColumns.of(history, last);
    List<StoredField> fields = MergeOnReadQueries.shownFields(shown, history.stored());
    List<StoredField> key =
        MergeOnReadQueries.shownFields(then, history.stored()).stream()
            .filter(field -> then.key().contains(field.columnId()))
            .map(field -> field.named("key_" + field.name()))
            .toList();
    List<TableScan> scans = new ArrayList<>();
    for (SchemaVersion version : history.stored().versions()) {
      List<FieldMapping> mappings =
          new ArrayList<>(TableScan.map(fields, shown, version.schema(), UnaryOperator.identity()));
      mappings.addAll(TableScan.map(key, then, version.schema(), UnaryOperator.identity()));
      scans.add(
          new TableScan(
              linesOf.apply(version).toString(), range + " AND op <> 'T'", false, mappings));
    }
    MergeOnReadQuery lines =
        new MergeOnReadQuery(
            Stream.concat(fields.stream(), key.stream()).toList(),
            List.of(),
            history.partial() && !key.isEmpty(),
            LineHeader.NAMES,
            List.of(),
            scans);
    return new KeyPeriod(lines, key, ends);
  }
}
