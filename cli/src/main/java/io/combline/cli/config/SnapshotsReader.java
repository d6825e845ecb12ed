package io.combline.cli.config;

import io.combline.core.model.SnapshotQuery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Reads the config's {@code snapshots}. */
final class SnapshotsReader {
  private SnapshotsReader() {}

  static Map<String, List<SnapshotQuery>> bySource(Section snapshots, List<String> sources) {
    Map<String, List<SnapshotQuery>> queries = new HashMap<>();
    for (String name : snapshots.keys()) {
      if (!name.matches(NamingReader.DATABASE_NAME)) {
        throw snapshots.errorAt(
            name,
            "'" + name + "' cannot name a snapshot, since it names a view in Hive.",
            NamingReader.DATABASE_NAME_RULE);
      }
      Section snapshot = snapshots.section(name).allow("source", "query", "every");
      String source = snapshot.required("source", sources.get(0)).strip().toLowerCase(Locale.ROOT);
      if (!sources.contains(source)) {
        throw snapshot.errorAt(
            "source",
            "there is no source '" + source + "'.",
            "The config has " + String.join(", ", sources) + ".");
      }
      // Some drivers refuse the semicolon that people end a query with.
      String sql =
          snapshot.required("query", "\"SELECT * FROM orders\"").strip().replaceFirst(";$", "");
      Duration every =
          snapshot.parsed("every", ConfigValues::positiveDuration).orElse(Duration.ofHours(1));
      queries
          .computeIfAbsent(source, unused -> new ArrayList<>())
          .add(new SnapshotQuery(name, sql, every));
    }
    return queries;
  }
}
