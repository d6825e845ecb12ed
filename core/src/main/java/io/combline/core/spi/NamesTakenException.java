package io.combline.core.spi;

import io.combline.core.ComblineException;
import java.util.List;

/**
 * Some tables could not be published, because their names in Hive belong to someone else. All
 * others were.
 */
public final class NamesTakenException extends ComblineException {
  private static final long serialVersionUID = 1;

  private final transient List<Long> tableIds;

  public NamesTakenException(String message, List<Long> tableIds) {
    super(Fault.CHECK, message, null);
    this.tableIds = List.copyOf(tableIds);
  }

  public List<Long> tableIds() {
    return tableIds;
  }
}
