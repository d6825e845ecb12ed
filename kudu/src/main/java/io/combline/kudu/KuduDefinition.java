package io.combline.kudu;

import io.combline.changes.StoredSource;
import io.combline.changes.TargetDefinition;
import io.combline.core.model.Finding;
import io.combline.core.model.Table;
import io.combline.core.model.TargetSettings;
import io.combline.core.spi.Target;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * A target of {@code type: kudu}.
 *
 * @param masters each as a host, or a host and a port
 * @param prefix goes before the name of every table
 */
public record KuduDefinition(TargetSettings settings, List<String> masters, String prefix)
    implements TargetDefinition {
  public KuduDefinition {
    masters = List.copyOf(masters);
  }

  /**
   * A change then waits for its block and for the next batch, and is in Kudu within two intervals.
   */
  @Override
  public Optional<Duration> longestBlock() {
    return Optional.of(settings.interval().dividedBy(2));
  }

  @Override
  public List<Finding> check() {
    return KuduConnection.with(
        this,
        kudu -> {
          int servers = kudu.client().listTabletServers().getTabletServersCount();
          if (kudu.client().getHiveMetastoreConfig() != null) {
            return List.of(
                Finding.warning(
                    "Kudu lists its tables in Hive's metastore, so each table's database must be there already.",
                    "Create those databases, and set a `prefix` that keeps them apart from Hive's views."));
          }
          return List.of(
              servers == 0
                  ? Finding.warning("Kudu has no tablet server.", "Start one.")
                  : Finding.ok("Reached Kudu. Tablet servers: " + servers + "."));
        });
  }

  @Override
  public Target open(String source, StoredSource storage) {
    return new KuduTarget(this, source, storage);
  }

  /** Returns the name in Kudu of a table that is published. */
  String nameOf(Table table) {
    return prefix + Objects.requireNonNull(table.publishedName()).dotted();
  }
}
