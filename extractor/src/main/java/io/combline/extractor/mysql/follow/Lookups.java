package io.combline.extractor.mysql.follow;

import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.extractor.mysql.position.BinlogPosition;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The few things that the log does not say, and that only the server's catalog can. */
public interface Lookups {
  /**
   * The places in one schema where a statement may do more than its text shows.
   *
   * @param triggersVisible whether the user may see all its triggers
   * @param asOf the end of the log when they were read
   */
  record Indirections(
      Set<TableName> views,
      Set<TableName> triggered,
      boolean triggersVisible,
      BinlogPosition asOf) {}

  /** None if the table does not exist; empty if it cannot be read. */
  Optional<List<ForeignKey>> foreignKeys(TableName table);

  /** In lower case; empty if the table no longer exists. */
  String engine(TableName table);

  Indirections indirections(String schema);
}
