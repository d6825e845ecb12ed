package io.combline.cli;

import static org.awaitility.Awaitility.await;

import io.combline.sandbox.Database;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Asks a source server's own counters which tables had rows read, by any client. */
final class RowsRead {
  private static final String MYSQL =
      "SELECT object_schema, object_name, count_read FROM performance_schema.table_io_waits_summary_by_table";
  private static final String MARIADB =
      "SELECT table_schema, table_name, rows_read FROM information_schema.table_statistics";
  private static final String POSTGRES =
      "SELECT schemaname, relname, seq_tup_read + coalesce(idx_tup_fetch, 0)"
          + " + (SELECT coalesce(sum(idx_tup_read), 0) FROM pg_stat_user_indexes i WHERE i.relid = t.relid)"
          + " FROM pg_stat_user_tables t";
  private static final String OTHER_CLIENTS =
      "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
          + " AND backend_type IN ('client backend', 'walsender') AND backend_start >= '%s'";

  private final Schema admin;
  private final String began;

  /** Create it before the clients whose reads it must tell apart have connected. */
  RowsRead(Database server) {
    admin = new Schema(server, "");
    began = admin.query("SELECT now()").get(0).get(0);
    if (isMariaDb()) {
      admin.execute("SET GLOBAL userstat = ON");
    }
  }

  /** Returns the schemas' tables that were read while the work ran, as {@code schema.table}. */
  Set<String> during(List<Schema> schemas, Runnable work) {
    Map<String, Long> before = counters(schemas);
    work.run();
    Set<String> read = new TreeSet<>();
    counters(schemas)
        .forEach(
            (table, rows) -> {
              if (rows > before.getOrDefault(table, 0L)) {
                read.add(table);
              }
            });
    return read;
  }

  private Map<String, Long> counters(List<Schema> schemas) {
    if (admin.server().isPostgres()) {
      awaitPostgresStatistics();
    }
    List<String> names = schemas.stream().map(Schema::name).toList();
    Map<String, Long> counters = new HashMap<>();
    for (List<String> row :
        admin.query(admin.server().isPostgres() ? POSTGRES : isMariaDb() ? MARIADB : MYSQL)) {
      if (names.contains(row.get(0))) {
        counters.put(row.get(0) + "." + row.get(1), Long.valueOf(row.get(2)));
      }
    }
    return counters;
  }

  /**
   * A backend may keep its counts until it exits. Before version 15, a reader may then still get a
   * statistics file that is half a second old.
   */
  private void awaitPostgresStatistics() {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .until(() -> admin.query(OTHER_CLIENTS.formatted(began)).isEmpty());
    admin.execute("SELECT pg_sleep(0.6) WHERE current_setting('server_version_num')::int < 150000");
  }

  private boolean isMariaDb() {
    return admin.server().toString().equals("MariaDB");
  }
}
