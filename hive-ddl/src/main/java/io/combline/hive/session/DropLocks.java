package io.combline.hive.session;

import static java.util.stream.Collectors.toSet;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells which locks are in the way of a DROP, our only statement that a query can hold up. */
final class DropLocks {
  private static final Pattern DROP =
      Pattern.compile("DROP \\w+ IF EXISTS (\\S+)|ALTER TABLE (\\S+) DROP ");
  private static final Pattern PARTITION = Pattern.compile("PARTITION \\((\\w+) = (\\d+)\\)");

  private DropLocks() {}

  /**
   * Returns what the statement drops, named as SHOW LOCKS names it for ZooKeeper's lock manager.
   * The result is empty for other statements.
   */
  static Set<String> neededBy(String sql) {
    Matcher drop = DROP.matcher(sql);
    if (!drop.lookingAt()) {
      return Set.of();
    }
    if (drop.group(1) != null) {
      return Set.of(lockName(drop.group(1)));
    }
    String table = lockName(drop.group(2));
    return PARTITION
        .matcher(sql)
        .results()
        .map(partition -> table + "@" + partition.group(1) + "=" + partition.group(2))
        .collect(toSet());
  }

  private static String lockName(String qualifiedName) {
    return qualifiedName.replace("`", "").replace('.', '@').toLowerCase(Locale.ROOT);
  }
}
