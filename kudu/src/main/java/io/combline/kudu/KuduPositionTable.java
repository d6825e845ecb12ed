package io.combline.kudu;

import io.combline.core.model.Table;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.apache.kudu.client.CreateTableOptions;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.Operation;
import org.apache.kudu.client.OperationResponse;
import org.apache.kudu.client.PartialRow;
import org.apache.kudu.client.RowError;
import org.apache.kudu.client.SessionConfiguration;
import org.jspecify.annotations.Nullable;

/** The table that tells readers at which time to scan each of a source's tables. */
final class KuduPositionTable {
  private static final Schema SCHEMA =
      new Schema(
          List.of(
              new ColumnSchema.ColumnSchemaBuilder("table_name", Type.STRING).key(true).build(),
              optional("state", Type.STRING),
              optional("reason", Type.STRING),
              optional("table_id", Type.STRING),
              optional("snapshot_micros", Type.INT64),
              optional("seqno", Type.INT64),
              optional("complete_through", Type.UNIXTIME_MICROS),
              optional("storage_commit", Type.INT64)));

  private final KuduConnection kudu;
  private final KuduTable table;
  private final Set<String> listed = new HashSet<>();
  private long highestCommit;

  /**
   * @param loaded null if the table has no rows yet
   */
  record Row(
      String name,
      Table.State state,
      @Nullable String reason,
      KuduPosition.@Nullable Loaded loaded) {}

  /** Reads the table, which also tells the client the servers' time. */
  KuduPositionTable(KuduConnection kudu, KuduCatalog catalog) throws KuduException {
    this.kudu = kudu;
    String name = catalog.internalName("positions");
    catalog.requireFreeOrOurs(name);
    Optional<String> id = catalog.idOf(name);
    // With one tablet, a batch's rows are one atomic write.
    this.table =
        id.isPresent()
            ? catalog.open(id.get())
            : catalog.create(
                name, SCHEMA, new CreateTableOptions().setRangePartitionColumns(List.of()));
    KuduConnection.forEach(
        kudu.snapshotOf(table),
        row -> {
          listed.add(row.getString("table_name"));
          if (!row.isNull("storage_commit")) {
            highestCommit = Math.max(highestCommit, row.getLong("storage_commit"));
          }
        });
  }

  private static ColumnSchema optional(String name, Type type) {
    return new ColumnSchema.ColumnSchemaBuilder(name, type).nullable(true).build();
  }

  String id() {
    return table.getTableId();
  }

  /** Returns the newest commit that a table in Kudu was said to have. */
  long highestCommit() {
    return highestCommit;
  }

  void replace(List<Row> rows) throws KuduException {
    KuduSession session = kudu.client().newSession();
    session.setFlushMode(SessionConfiguration.FlushMode.MANUAL_FLUSH);
    session.setMutationBufferSpace(rows.size() + listed.size() + 1);
    for (Row row : rows) {
      listed.remove(row.name());
      session.apply(upsert(row));
    }
    for (String gone : listed) {
      Operation delete = table.newDeleteIgnore();
      delete.getRow().addString("table_name", gone);
      session.apply(delete);
    }
    List<RowError> errors = OperationResponse.collectErrors(session.close());
    if (!errors.isEmpty()) {
      throw kudu.failure(errors.get(0).getErrorStatus());
    }
  }

  private Operation upsert(Row row) {
    Operation upsert = table.newUpsert();
    PartialRow cells = upsert.getRow();
    Optional<KuduPosition.Loaded> loaded = Optional.ofNullable(row.loaded());
    cells.addString("table_name", row.name());
    cells.addString("state", row.state().toString());
    cells.addObject("reason", row.reason());
    cells.addObject("table_id", loaded.map(one -> one.shape().kuduId()).orElse(null));
    cells.addObject(
        "snapshot_micros", loaded.map(KuduPosition.Loaded::snapshotMicros).orElse(null));
    cells.addObject("seqno", loaded.map(KuduPosition.Loaded::seqno).orElse(null));
    cells.addObject("storage_commit", loaded.map(KuduPosition.Loaded::commit).orElse(null));
    cells.addObject(
        "complete_through",
        loaded
            .map(KuduPosition.Loaded::completeThroughMillis)
            .filter(millis -> millis > 0)
            .map(TimeUnit.MILLISECONDS::toMicros)
            .orElse(null));
    return upsert;
  }
}
