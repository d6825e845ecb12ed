package io.combline.core.model;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Says how to reach one warehouse, and how often to send it changes.
 *
 * @param dialect is empty if it follows from the URL
 * @param driver the jars of its JDBC driver; none for a built-in one
 * @param interval the time between two batches
 * @param keep how long storage keeps the changes that the target has not applied
 * @param filter selects the target's tables among those of the sources
 * @param keepDropped how long the target keeps the rows of a table that has left its filter
 * @param keepConflicts how long the target keeps the record of a conflict
 */
public record TargetSettings(
    String name,
    String url,
    String dialect,
    String user,
    Password password,
    List<Path> driver,
    Duration interval,
    Duration keep,
    TableFilter filter,
    Duration keepDropped,
    Duration keepConflicts) {
  public static final Duration KEEP_CONFLICTS = Duration.ofDays(30);

  public TargetSettings {
    driver = List.copyOf(driver);
  }

  /** Makes the settings of a target that takes every table. */
  public TargetSettings(
      String name,
      String url,
      String dialect,
      String user,
      Password password,
      List<Path> driver,
      Duration interval,
      Duration keep) {
    this(
        name,
        url,
        dialect,
        user,
        password,
        driver,
        interval,
        keep,
        TableFilter.ALL,
        keep,
        KEEP_CONFLICTS);
  }

  /** Leaves out the password, and the URL, which may hold one. */
  @Override
  public String toString() {
    return name;
  }
}
