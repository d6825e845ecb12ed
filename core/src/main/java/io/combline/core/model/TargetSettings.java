package io.combline.core.model;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Says how to reach one warehouse, and how often to send it changes.
 *
 * @param driver the jars of its JDBC driver; none for a built-in one
 * @param interval the time between two batches
 * @param keep how long storage keeps the changes that the target has not applied
 */
public record TargetSettings(
    String name,
    String url,
    String dialect,
    String user,
    Password password,
    List<Path> driver,
    Duration interval,
    Duration keep) {
  public TargetSettings {
    driver = List.copyOf(driver);
  }

  /** Leaves out the password, and the URL, which may hold one. */
  @Override
  public String toString() {
    return name;
  }
}
