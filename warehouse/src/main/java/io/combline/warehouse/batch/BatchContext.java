package io.combline.warehouse.batch;

import io.combline.changes.LoadBudget;
import io.combline.changes.StoredCommit;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.warehouse.access.AccessControl;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.WarehouseSettings;
import io.combline.warehouse.offsets.SourceOffset;

/** What all steps of one batch share. */
record BatchContext(
    WarehouseSettings settings,
    WarehouseConnection connection,
    AccessControl access,
    SourceOffset offset,
    StoredCommit stored,
    BatchMemory memory) {
  WarehouseDialect dialect() {
    return connection.dialect();
  }

  String source() {
    return offset.source();
  }

  SourceState state() {
    return offset.state();
  }

  /** Whether the target's own filter lets it have a table. */
  boolean selects(Table table) {
    return settings.target().filter().selects(table.name());
  }

  LoadBudget budget() {
    return memory.budget;
  }
}
