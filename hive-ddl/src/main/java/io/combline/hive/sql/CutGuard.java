package io.combline.hive.sql;

/**
 * What a view needs to check that its definition is not too old for the cut that a query reads. It
 * is new enough if the cut lists its token, or is from before its commit.
 *
 * @param cutView the qualified and quoted name of {@code cut_details}
 * @param identity the storage's id, since a new storage in its place has the same commit numbers
 * @param commit the commit whose publish made the view
 */
public record CutGuard(String cutView, String identity, long commit, String token) {
  private static final int TOKEN_LENGTH = 10;

  /** Returns the short form of a fingerprint, by which the cut lists a definition. */
  public static String tokenOf(String fingerprint) {
    return fingerprint.substring(0, Math.min(TOKEN_LENGTH, fingerprint.length()));
  }
}
