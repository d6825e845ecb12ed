package io.combline.hive.catalog;

import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Segment;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeEncoding;
import io.combline.hive.catalog.StoredTableName.Role;
import io.combline.hive.sql.HiveServerInfo;
import io.combline.hive.sql.StoredField;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A stored table with the partitions that hold its rows now.
 *
 * @param times how its files hold dates and times
 * @param ids those of its parts or segments
 * @param ofHistory whether it is a history's base, whose rows are lines with an op and a seqno
 */
public record TablePartitions(
    StoredTableName table,
    TableSchema schema,
    TimeEncoding times,
    List<Long> ids,
    boolean ofHistory) {
  private static final int PROPERTY_LENGTH = 4000;

  /** Describes the staging table or the base table of a table's version. */
  public TablePartitions(StoredTableName table, SchemaVersion version, List<Long> ids) {
    this(
        table,
        version.schema(),
        table.role() == Role.BASE ? version.layout().times() : TimeEncoding.TEXT,
        ids,
        false);
  }

  /**
   * Hive 3 names every column in a new partition's statistics, as {@code "c1":"true",}, and its
   * metastore refuses a partition once these no longer fit a property.
   */
  public boolean tooWideForStatistics(HiveServerInfo server) {
    int header = 100;
    int perColumn = "'':'true',".length();
    return server.major() == 3
        && StoredField.all(schema, column -> true).stream()
                .mapToInt(field -> field.name().length() + perColumn)
                .sum()
            > PROPERTY_LENGTH - header;
  }

  /** Returns the same table with the partitions of both. */
  public TablePartitions and(TablePartitions other) {
    return new TablePartitions(
        table,
        schema,
        times,
        Stream.concat(ids.stream(), other.ids.stream()).distinct().toList(),
        ofHistory);
  }

  /** Returns each version's staging table, and the base tables that have parts. */
  public static List<TablePartitions> of(long tableId, TableFileSet fileSet) {
    List<TablePartitions> storedTables = new ArrayList<>();
    for (SchemaVersion version : fileSet.versions()) {
      int number = version.number();
      List<Long> segments =
          fileSet.segments().stream()
              .filter(one -> one.version() == number)
              .map(Segment::id)
              .toList();
      List<Long> parts =
          fileSet.parts().stream().filter(one -> one.version() == number).map(Part::id).toList();
      storedTables.add(
          new TablePartitions(
              new StoredTableName(tableId, number, Role.STAGING), version, segments));
      if (!parts.isEmpty()) {
        storedTables.add(
            new TablePartitions(new StoredTableName(tableId, number, Role.BASE), version, parts));
      }
    }
    return storedTables;
  }
}
