package io.combline.iceberg;

import io.combline.changes.StoredSource;
import io.combline.changes.TargetDefinition;
import io.combline.core.model.Finding;
import io.combline.core.model.TargetSettings;
import io.combline.core.spi.Target;
import io.combline.iceberg.catalog.CatalogConnection;
import io.combline.iceberg.catalog.IcebergSettings;
import java.util.List;
import org.apache.iceberg.catalog.Namespace;

/** A target of {@code type: iceberg}. */
public record IcebergDefinition(IcebergSettings iceberg) implements TargetDefinition {
  @Override
  public TargetSettings settings() {
    return iceberg.target();
  }

  @Override
  public List<Finding> check() {
    String warehouse = iceberg.property("warehouse");
    CatalogConnection.with(
        iceberg,
        catalog -> {
          // The catalog has other keys to the bucket, or none, so reaching it proves nothing of
          // ours.
          if (warehouse.matches("s3a?://.*")) {
            catalog.requireWritable(warehouse);
          }
          return catalog.namespaces();
        });
    return List.of(Finding.ok("Reached the %s catalog.".formatted(iceberg.catalogType())));
  }

  public boolean hasNamespace(String name) {
    return CatalogConnection.with(iceberg, catalog -> catalog.namespaceExists(Namespace.of(name)));
  }

  @Override
  public Target open(String source, StoredSource storage) {
    return new IcebergTarget(iceberg, source, storage);
  }
}
