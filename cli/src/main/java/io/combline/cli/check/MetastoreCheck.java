package io.combline.cli.check;

import io.combline.changes.TargetDefinition;
import io.combline.cli.wiring.Services;
import io.combline.core.model.Finding;
import io.combline.hive.session.HiveSession;
import io.combline.iceberg.IcebergDefinition;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Finds out whether an Iceberg catalog is the metastore of the views, whose names it would take.
 */
final class MetastoreCheck {
  private MetastoreCheck() {}

  /** Addresses do not tell, so it has Hive create an empty database, and looks for that. */
  static Optional<Finding> run(Services services, TargetDefinition target) {
    if (!(target instanceof IcebergDefinition lake)
        || !lake.iceberg().prefix().isEmpty()
        || !List.of("hive", "rest").contains(lake.iceberg().catalogType())
        || services.config().cluster().isEmpty()
        || !services.config().hasHive()) {
      return Optional.empty();
    }
    String database = "combline_check_" + UUID.randomUUID().toString().substring(0, 8);
    try (HiveSession hive = HiveSession.open(services.hive())) {
      hive.execute("CREATE DATABASE " + database);
      try {
        return Optional.of(
            lake.hasNamespace(database)
                ? Finding.failed(
                    "The catalog is the metastore of the views, whose names the tables would take.",
                    "Add `prefix: lake_` to the target.")
                : Finding.ok("The catalog is not the metastore of the views."));
      } finally {
        hive.execute("DROP DATABASE " + database);
      }
    }
  }
}
