package io.combline.core.model;

import java.time.Duration;

/**
 * The settings that every type of target has.
 *
 * @param interval the time between two batches
 * @param keep how long storage keeps the changes that the target has not applied
 * @param filter selects the target's tables among those of the sources
 * @param keepDropped how long the target keeps the rows of a table that has left its filter
 */
public record TargetSettings(
    String name, Duration interval, Duration keep, TableFilter filter, Duration keepDropped) {

  /** Makes the settings of a target that takes every table. */
  public TargetSettings(String name, Duration interval, Duration keep) {
    this(name, interval, keep, TableFilter.ALL, keep);
  }
}
