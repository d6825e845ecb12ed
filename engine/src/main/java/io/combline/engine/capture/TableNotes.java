package io.combline.engine.capture;

import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.engine.state.PendingCommit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Stores what a source has learnt of its tables from the log alone, and gives it back after a
 * restart. A new copy's schema comes from the catalog, and would otherwise lack it.
 */
record TableNotes(Source source, PendingCommit pending) {
  void recall() {
    for (Table table : pending.sourceTables()) {
      table.fileSets().forEach(files -> source.recall(table.name(), files.schema().inSource()));
    }
  }

  /** Must be called between reading the log and committing its position. */
  void store() {
    for (Table table : pending.sourceTables()) {
      for (TableFileSet files : table.fileSets()) {
        TableSchema schema = files.schema();
        Map<String, String> noted = source.withNotes(table.name(), schema, !table.current());
        if (!noted.equals(schema.attributes())) {
          List<SchemaVersion> versions = new ArrayList<>(files.versions());
          versions.set(
              versions.size() - 1, files.newest().withSchema(schema.withAttributes(noted)));
          pending.put(
              pending.table(table.id()).orElseThrow().withFileSet(files.withVersions(versions)));
        }
      }
    }
  }
}
