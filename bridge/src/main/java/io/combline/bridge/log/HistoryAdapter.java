package io.combline.bridge.log;

import io.debezium.config.Configuration;
import io.debezium.relational.history.AbstractSchemaHistory;
import io.debezium.relational.history.HistoryRecord;
import io.debezium.relational.history.HistoryRecordComparator;
import io.debezium.relational.history.SchemaHistoryListener;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Gives a connector a {@link StoredHistory}. Debezium creates it by name, and passes it only text.
 */
public final class HistoryAdapter extends AbstractSchemaHistory {
  /** The setting that holds the history's key in {@link #OPEN}. */
  static final String KEY = "schema.history.internal.combline.key";

  /** The setting that says whether the connector has an offset. */
  static final String RESUMES = "schema.history.internal.combline.resumes";

  static final Map<String, StoredHistory> OPEN = new ConcurrentHashMap<>();

  @Override
  public void configure(
      Configuration settings,
      HistoryRecordComparator byOffset,
      SchemaHistoryListener listener,
      boolean catalogBeforeSchema) {
    // A position's history ends at that position, so all its records count.
    HistoryRecordComparator all =
        new HistoryRecordComparator() {
          @Override
          public boolean isAtOrBefore(HistoryRecord recorded, HistoryRecord wanted) {
            return true;
          }
        };
    super.configure(settings, all, listener, catalogBeforeSchema);
  }

  private StoredHistory history() {
    return Objects.requireNonNull(OPEN.get(config.getString(KEY)), "The log is closed");
  }

  @Override
  protected void storeRecord(HistoryRecord record) {
    history().add(record.document());
  }

  @Override
  protected void recoverRecords(Consumer<HistoryRecord> records) {
    history().records().forEach(record -> records.accept(new HistoryRecord(record)));
  }

  @Override
  public boolean exists() {
    return config.getBoolean(RESUMES);
  }

  @Override
  public boolean storageExists() {
    return true;
  }
}
