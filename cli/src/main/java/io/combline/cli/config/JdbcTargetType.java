package io.combline.cli.config;

import io.combline.changes.TargetDefinition;
import io.combline.core.model.TargetSettings;
import io.combline.warehouse.Warehouse;
import io.combline.warehouse.WarehouseDefinition;
import io.combline.warehouse.model.WarehouseSettings;
import java.nio.file.Path;
import java.util.List;

/** Reads the keys of a SQL warehouse. */
final class JdbcTargetType implements TargetType {
  @Override
  public String name() {
    return "jdbc";
  }

  @Override
  public List<String> keys() {
    return List.of("url", "dialect", "user", "password", "driver", "conflicts");
  }

  @Override
  public TargetDefinition read(Section target, TargetSettings settings, Path file) {
    Login login = Login.read(target, "jdbc:postgresql://dwh:5432/dwh", "etl");
    if (!target.has("dialect") && !Warehouse.showsDialect(login.url())) {
      throw target.errorAt(
          "dialect",
          "targets." + settings.name() + ".dialect is missing, and the url does not show it.",
          "Add `dialect:` with postgresql, greenplum, vertica, singlestore or mariadb.");
    }
    WarehouseSettings warehouse =
        new WarehouseSettings(
            settings,
            login.url(),
            target.parsed("dialect", Warehouse::dialectName).orElse(""),
            login.user(),
            login.password(),
            target.list("driver", file.toAbsolutePath()::resolveSibling),
            target
                .section("conflicts")
                .allow("keep")
                .parsed("keep", ConfigValues::positiveDuration)
                .orElse(WarehouseSettings.KEEP_CONFLICTS));
    Warehouse.validate(warehouse);
    return new WarehouseDefinition(warehouse);
  }
}
