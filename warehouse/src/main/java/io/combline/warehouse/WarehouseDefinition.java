package io.combline.warehouse;

import io.combline.changes.StoredSource;
import io.combline.changes.TargetDefinition;
import io.combline.core.model.Finding;
import io.combline.core.model.TargetSettings;
import io.combline.core.spi.Target;
import io.combline.warehouse.model.WarehouseSettings;
import java.util.List;

/** A target of {@code type: jdbc}. */
public record WarehouseDefinition(WarehouseSettings warehouse) implements TargetDefinition {
  @Override
  public TargetSettings settings() {
    return warehouse.target();
  }

  @Override
  public List<Finding> check() {
    return Warehouse.check(warehouse);
  }

  @Override
  public Target open(String source, StoredSource storage) {
    return new Warehouse(warehouse, source, storage.location(), storage);
  }
}
