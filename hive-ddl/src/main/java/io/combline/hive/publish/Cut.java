package io.combline.hive.publish;

import io.combline.hive.catalog.Namespace;
import io.combline.hive.views.DesiredCatalog;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What the properties of {@code cut_details} say.
 *
 * @param seqno {@link #NONE} while the source's tables are being made
 * @param digest of the layout at that commit
 * @param settled whether a publish of that commit ended, and none has changed a view since
 */
record Cut(
    String identity, long commit, long seqno, String digest, boolean settled, Listing listing) {
  /** Which definitions the cut lists as right. */
  enum Listing {
    /** It has no list, since an older release made it or someone has altered it. */
    NONE,
    /** Those of its commit. */
    CURRENT,
    /** Also some that a merge has superseded, which are right for as long as their files stay. */
    SUPERSEDED
  }

  static final long NONE = -1;

  private static final String IDENTITY = "combline.identity";
  private static final String COMMIT = "combline.commit";
  private static final String SEQNO = "combline.seqno";
  private static final String DIGEST = "combline.digest";
  private static final String LISTING = "combline.listing";

  /** Holds a commit's number, so that a late statement cannot settle another commit's cut. */
  private static final String SETTLED = "combline.settled";

  /**
   * Takes the place of a seqno on the plain view, since Hive keeps a replaced view's properties.
   */
  private static final String SEE_DETAILS = "see " + Namespace.CUT_DETAILS;

  static Map<String, String> plainMarks(Namespace namespace) {
    Map<String, String> marks = namespace.marks();
    marks.put(SEQNO, SEE_DETAILS);
    return marks;
  }

  static boolean refersToDetails(Map<String, String> properties) {
    return SEE_DETAILS.equals(properties.get(SEQNO));
  }

  static Cut placeholder(String identity) {
    return new Cut(identity, NONE, NONE, "none", false, Listing.NONE);
  }

  static Cut at(DesiredCatalog layout) {
    return new Cut(
        layout.identity(), layout.commit(), layout.seqno(), layout.digest(), true, Listing.CURRENT);
  }

  static Cut parse(Map<String, String> properties) {
    String commit = properties.getOrDefault(COMMIT, "" + NONE);
    return new Cut(
        properties.getOrDefault(IDENTITY, ""),
        Long.parseLong(commit),
        Long.parseLong(properties.getOrDefault(SEQNO, "" + NONE)),
        properties.getOrDefault(DIGEST, ""),
        commit.equals(properties.get(SETTLED)),
        Stream.of(Listing.values())
            .filter(listing -> listing.name().equals(properties.get(LISTING)))
            .findFirst()
            .orElse(Listing.NONE));
  }

  Cut unsettled() {
    return new Cut(identity, commit, seqno, digest, false, listing);
  }

  Cut with(Listing changed) {
    return new Cut(identity, commit, seqno, digest, settled, changed);
  }

  boolean shows(DesiredCatalog layout) {
    return identity.equals(layout.identity())
        && seqno == layout.seqno()
        && digest.equals(layout.digest());
  }

  Map<String, String> marks(Namespace namespace) {
    Map<String, String> marks = namespace.marks();
    marks.putAll(
        Map.of(IDENTITY, identity, COMMIT, "" + commit, SEQNO, "" + seqno, DIGEST, digest));
    marks.put(LISTING, listing.name());
    marks.putAll(settledMark());
    return marks;
  }

  Map<String, String> settledMark() {
    return Map.of(SETTLED, settled ? "" + commit : "no");
  }
}
