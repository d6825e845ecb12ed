package io.combline.core.spi;

import io.combline.core.ComblineException;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The server's settings keep some changes out of its log. Every table is stale, and can be copied
 * again only once the settings are corrected.
 */
public final class IncompleteLogException extends ComblineException {
  private static final long serialVersionUID = 1;

  private final transient Predicate<String> unloggedSchema;

  /**
   * @param message the cause in its first line, and the fix after it
   */
  public IncompleteLogException(String message, Predicate<String> unloggedSchema) {
    super(Fault.CHECK, message, null);
    this.unloggedSchema = unloggedSchema;
  }

  /** Whether the log may lack changes of one of these tables, or of one that cascades to them. */
  public boolean concernsAny(List<Table> tables) {
    Set<TableName> names = tables.stream().map(Table::name).collect(Collectors.toSet());
    // A parent that is not among these tables may have parents of its own, in any schema.
    return names.stream().map(TableName::schema).anyMatch(unloggedSchema)
        || tables.stream()
            .flatMap(table -> table.fileSets().stream())
            .flatMap(fileSet -> fileSet.schema().inSource().cascadingKeys().stream())
            .anyMatch(key -> !names.contains(key.parent()));
  }
}
