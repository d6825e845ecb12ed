package io.combline.extractor.mysql.schema;

import io.combline.core.model.TableSchema;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What is kept in a table's attributes.
 *
 * @param engine in lower case; empty if the statement that created the table named none
 * @param charset the default for its columns
 * @param versioned whether MariaDB keeps its old rows in it
 * @param untouched whether it is a shadow table that has never had a row
 */
public record TableTraits(String engine, String charset, boolean versioned, boolean untouched) {
  /** The character set of a table that took its database's, which the log does not give. */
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
        Boolean.parseBoolean(attributes.get("versioned")),
        Boolean.parseBoolean(attributes.get("untouched")));
  }

  public Map<String, String> attributes() {
    Map<String, String> attributes = new HashMap<>();
    attributes.put("engine", engine);
    attributes.put("charset", charset);
    attributes.put("versioned", Boolean.toString(versioned));
    attributes.put("untouched", Boolean.toString(untouched));
    whyUnlogged(engine).ifPresent(reason -> attributes.put(TableSchema.UNLOGGED, reason));
    return attributes;
  }

  /** Why a table of an engine is kept by snapshots, if it is. */
  public static Optional<String> whyUnlogged(String engine) {
    return (engine.isEmpty() || LOGGED_ENGINES.contains(engine))
        ? Optional.empty()
        : Optional.of("the rows of its engine, " + engine + ", can change without being logged");
  }

  public boolean transactional() {
    return engine.equals("innodb") || engine.equals("rocksdb");
  }

  /** Why the table's logged rows are not the rows that SELECT returns, if they are not. */
  public Optional<String> whyNotLogged() {
    return whyUnlogged(engine)
        .or(() -> versioned ? Optional.of("it is system-versioned") : Optional.empty());
  }
}
