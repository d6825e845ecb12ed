package io.combline.hive.ddlscan;

import io.combline.core.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The scanned database. Templates know it as {@code $db}. */
public final class ScanDatabase {
  private final List<ScanTable> tables;

  ScanDatabase(List<ScanTable> tables) {
    this.tables = tables;
  }

  /** One of the scanned tables, by the source's names. */
  public @Nullable ScanTable findTable(String schema, String table) {
    TableName wanted = new TableName(schema, table);
    return tables.stream()
        .filter(found -> found.source().name().equals(wanted))
        .findFirst()
        .orElse(null);
  }

  public List<String> getReservedWords() {
    return Scan.reservedWords("mysql");
  }
}
