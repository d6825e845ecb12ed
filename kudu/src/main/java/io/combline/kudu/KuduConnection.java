package io.combline.kudu;

import io.combline.core.ComblineException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.ListTablesResponse;
import org.apache.kudu.client.RowResult;
import org.apache.kudu.client.Status;
import org.apache.kudu.util.HybridTimeUtil;
import org.jspecify.annotations.Nullable;

/** A client that lasts for one batch or one read. It tells an outage from a refusal. */
final class KuduConnection {
  private final KuduDefinition definition;
  private final KuduClient client;

  /** Some work that uses Kudu. */
  interface Work<T> {
    T on(KuduConnection kudu) throws KuduException;
  }

  private KuduConnection(KuduDefinition definition, KuduClient client) {
    this.definition = definition;
    this.client = client;
  }

  static <T> T with(KuduDefinition definition, Work<T> work) {
    try (KuduClient client =
        new KuduClient.KuduClientBuilder(definition.masters())
            .workerCount(2)
            .disableStatistics()
            .build()) {
      return work.on(new KuduConnection(definition, client));
    } catch (KuduException e) {
      throw outage(definition, e.getMessage(), e);
    }
  }

  KuduClient client() {
    return client;
  }

  /** Returns the exception that leaves one table stale, or else the one that ends the batch. */
  ComblineException failure(Status status) {
    boolean refused =
        status.isInvalidArgument()
            || status.isNotSupported()
            || status.isNotAuthorized()
            || status.isAlreadyPresent()
            || status.isNotFound();
    return refused
        ? ComblineException.check("Kudu refuses it. " + status)
        : outage(definition, status.toString(), null);
  }

  private static ComblineException outage(
      KuduDefinition definition, @Nullable String cause, @Nullable Exception failure) {
    return ComblineException.outside(
        "Cannot use the target %s: %s\nCheck that its masters, %s, and its tablet servers are up and let this user in."
            .formatted(
                definition.settings().name(), cause, String.join(", ", definition.masters())),
        failure);
  }

  /** Returns the ids of the tables whose names begin with a text, by their names. */
  Map<String, String> tableIds(String start) throws KuduException {
    Map<String, String> ids = new HashMap<>();
    for (ListTablesResponse.TableInfo table : client.getTablesList(start).getTableInfosList()) {
      if (table.getTableName().startsWith(start)) {
        ids.put(table.getTableName(), table.getTableId());
      }
    }
    return ids;
  }

  /** Returns a scan that sees every write which has been answered, at one time. */
  KuduScanner.KuduScannerBuilder snapshotOf(KuduTable table) {
    return client.newScannerBuilder(table).readMode(AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT);
  }

  /** The scanner's own iterator would wrap its failures. */
  static void forEach(KuduScanner.KuduScannerBuilder scan, Consumer<RowResult> rows)
      throws KuduException {
    KuduScanner scanner = scan.build();
    try {
      while (scanner.hasMoreRows()) {
        scanner.nextRows().forEach(rows);
      }
    } finally {
      scanner.close();
    }
  }

  /** Makes every later write of this client come after a snapshot's time. */
  void writeAfter(long micros) {
    client.updateLastPropagatedTimestamp(HybridTimeUtil.physicalAndLogicalToHTTimestamp(micros, 0));
  }

  /**
   * Returns a time at which a snapshot has all of this client's writes so far, and no later one.
   */
  long markSnapshot() {
    long micros =
        HybridTimeUtil.HTTimestampToPhysicalAndLogical(client.getLastPropagatedTimestamp())[0] + 1;
    writeAfter(micros);
    return micros;
  }
}
