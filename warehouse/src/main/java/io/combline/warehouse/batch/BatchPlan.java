package io.combline.warehouse.batch;

import io.combline.warehouse.table.SchemaBatch;
import io.combline.warehouse.table.TargetTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The schemas that a batch has opened, and a job for each of their live and dropped tables. */
record BatchPlan(List<SchemaBatch> schemas, List<TableJob> jobs) {
  /** Returns the tables that Combline has made for this source, as they are now. */
  List<TargetTable> tables() {
    return schemas.stream().flatMap(SchemaBatch::tables).toList();
  }

  /** Returns the job that fills each table, or that still needs its rows. */
  Map<TargetTable, TableJob> jobsByTable() {
    Map<TargetTable, TableJob> byTable = new HashMap<>();
    jobs.forEach(job -> job.tablesInUse().forEach(table -> byTable.put(table, job)));
    return byTable;
  }
}
