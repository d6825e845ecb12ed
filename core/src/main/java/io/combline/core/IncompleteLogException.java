package io.combline.core;

import java.util.function.Predicate;
import java.util.stream.Stream;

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

  /** Whether the log lacks changes of a table, or of a parent that may cascade to it. */
  public boolean concerns(Table table) {
    Stream<TableName> parents =
        table.contents().stream()
            .flatMap(content -> content.schema().inSource().foreignKeys().stream())
            .map(ForeignKey::parent);
    return Stream.concat(Stream.of(table.name()), parents)
        .map(TableName::schema)
        .anyMatch(unloggedSchema);
  }
}
