package io.combline.core.model;

/**
 * The last failure of one table's merge.
 *
 * @param origin the origin of the file set that was to be merged
 * @param count how many attempts in a row have failed
 */
public record MergeFailure(int origin, long atMillis, int count, String cause) {
  /** Returns false once a copy or TRUNCATE has superseded the files that could not be merged. */
  public boolean concerns(Table table) {
    TableFileSet served = table.served();
    return served != null && served.origin() == origin;
  }
}
