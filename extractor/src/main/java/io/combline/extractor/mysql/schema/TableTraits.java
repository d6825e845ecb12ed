package io.combline.extractor.mysql.schema;

import io.combline.core.model.TableSchema;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The facts about a MySQL table that are stored in its attributes.
 *
 * @param engine is in lower case, and is empty if the statement that created the table named none
 * @param charset the default character set of its columns
 * @param collation their default collation, or "" if it is not certain
 * @param versioned whether MariaDB keeps old row versions in it
 * @param untouched whether it is a shadow table that has never had a row
 */
public record TableTraits(
    String engine, String charset, String collation, boolean versioned, boolean untouched) {
  /**
   * Stands for the character set of a table that inherited its database's, which the log does not
   * name.
   */
  public static final String INHERITED_CHARSET = "inherited";

  /** The engines that keep their rows in the server and log each change, under all their names. */
  private static final Set<String> LOGGED_ENGINES =
      Set.of(
          "innodb",
          "innobase",
          "myisam",
          "aria",
          "maria",
          "memory",
          "heap",
          "archive",
          "csv",
          "rocksdb",
          "tokudb");

  public static TableTraits of(TableSchema table) {
    Map<String, String> attributes = table.attributes();
    return new TableTraits(
        attributes.getOrDefault("engine", ""),
        attributes.getOrDefault("charset", INHERITED_CHARSET),
        attributes.getOrDefault("collation", ""),
        Boolean.parseBoolean(attributes.get("versioned")),
        Boolean.parseBoolean(attributes.get("untouched")));
  }

  public Map<String, String> attributes() {
    Map<String, String> attributes = new HashMap<>();
    attributes.put("engine", engine);
    attributes.put("charset", charset);
    if (!collation.isEmpty()) {
      attributes.put("collation", collation);
    }
    attributes.put("versioned", Boolean.toString(versioned));
    attributes.put("untouched", Boolean.toString(untouched));
    whyUnlogged(engine).ifPresent(reason -> attributes.put(TableSchema.UNLOGGED, reason));
    return attributes;
  }

  /**
   * Returns why a table of this engine must be kept by snapshots, or empty if it can follow the
   * log.
   */
  public static Optional<String> whyUnlogged(String engine) {
    return (engine.isEmpty() || LOGGED_ENGINES.contains(engine))
        ? Optional.empty()
        : Optional.of("the rows of its engine, " + engine + ", can change without being logged");
  }

  public boolean transactional() {
    return engine.equals("innodb") || engine.equals("rocksdb");
  }

  /**
   * Returns why the table's logged rows differ from the rows that SELECT returns, or empty if they
   * do not.
   */
  public Optional<String> whyNotLogged() {
    return whyUnlogged(engine)
        .or(() -> versioned ? Optional.of("it is system-versioned") : Optional.empty());
  }
}
