package io.combline.hive.sql;

/**
 * What a view needs to tell whether it is too old for the cut that a query meets it with. It is not
 * if the cut is from before the view's commit, or lists the view's token.
 *
 * @param cutView qualified and quoted
 * @param identity of the storage, since another one in its place has the same commit numbers
 */
public record CutGuard(String cutView, String identity, long commit, String token) {
  private static final int TOKEN_LENGTH = 10;

  /** What stands in the cut for the definition that has this fingerprint. */
  public static String tokenOf(String fingerprint) {
    return fingerprint.substring(0, Math.min(TOKEN_LENGTH, fingerprint.length()));
  }
}
