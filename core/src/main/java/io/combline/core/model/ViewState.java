package io.combline.core.model;

/**
 * Whether a source has views in a query engine such as Hive.
 *
 * @param published whether its commits are published as views. If not, Combline merges its tables
 *     itself
 * @param abandonedAtCommit the first commit after the source lost Hive; zero if it has not, or if
 *     Hive has caught up since. Hive may still have views that read the folders of earlier commits
 */
public record ViewState(boolean published, long abandonedAtCommit) {
  public static final ViewState PUBLISHED = new ViewState(true, 0);
  public static final ViewState NONE = new ViewState(false, 0);

  public boolean hasAbandonedViews() {
    return abandonedAtCommit > 0;
  }
}
