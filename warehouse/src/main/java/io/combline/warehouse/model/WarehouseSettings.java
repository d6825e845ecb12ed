package io.combline.warehouse.model;

import io.combline.core.model.Password;
import io.combline.core.model.TargetSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Says how to reach one warehouse.
 *
 * @param dialect is empty if it follows from the URL
 * @param driver the jars of its JDBC driver; none for a built-in one
 * @param keepConflicts how long the warehouse keeps the record of a conflict
 */
public record WarehouseSettings(
    TargetSettings target,
    String url,
    String dialect,
    String user,
    Password password,
    List<Path> driver,
    Duration keepConflicts) {
  public static final Duration KEEP_CONFLICTS = Duration.ofDays(30);

  public WarehouseSettings {
    driver = List.copyOf(driver);
  }

  /** Makes the settings of a login that needs no password and no driver of its own. */
  public WarehouseSettings(TargetSettings target, String url, String dialect, String user) {
    this(target, url, dialect, user, Password.NONE, List.of(), KEEP_CONFLICTS);
  }

  public String name() {
    return target.name();
  }

  /** Leaves out the password, and the URL, which may hold one. */
  @Override
  public String toString() {
    return name();
  }
}
