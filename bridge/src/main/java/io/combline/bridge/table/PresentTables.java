package io.combline.bridge.table;

import io.combline.core.model.Column;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import java.util.List;
import java.util.Optional;

/** The selected tables that a database has now, which may be later than the log's position. */
public interface PresentTables {
  boolean selects(TableName table);

  List<Source.Estimate> tables();

  Optional<TableSchema> describe(TableName table);

  /** Whether rows of one schema are rows of the other, whatever the ids of their columns. */
  static boolean alike(TableSchema one, TableSchema other) {
    return shape(one).equals(shape(other));
  }

  private static List<?> shape(TableSchema table) {
    return List.of(
        table.columns().stream().map(column -> List.of(column.name(), column.type())).toList(),
        table.keyColumns().stream().map(Column::name).toList(),
        table.attributes());
  }
}
