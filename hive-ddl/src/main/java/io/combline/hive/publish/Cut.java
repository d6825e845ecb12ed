package io.combline.hive.publish;

import io.combline.hive.catalog.Namespace;
import io.combline.hive.views.DesiredCatalog;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The cut, which is the seqno that all live views show, as the properties of the view {@code
 * cut_details} describe it.
 *
 * @param identity the id of the storage that it belongs to
 * @param commit the commit whose publish moved it here
 * @param seqno {@link #NONE} while the source's tables are being made
 * @param digest that of the {@link DesiredCatalog} at that commit
 * @param settled whether the publish of that commit ended, and no view has been changed since
 */
record Cut(
    String identity, long commit, long seqno, String digest, boolean settled, Listing listing) {
  /** Says which view definitions the cut lists as right. */
  enum Listing {
    /** The cut has no list, since an older release made it or someone has altered it. */
    NONE,
    /** It lists the definitions of its commit. */
    CURRENT,
    /**
     * It also lists some that a merge has superseded, which are right as long as their files stay.
     */
    SUPERSEDED
  }

  static final long NONE = -1;

  private static final String IDENTITY = "combline.identity";
  private static final String COMMIT = "combline.commit";
  private static final String SEQNO = "combline.seqno";
  private static final String DIGEST = "combline.digest";
  private static final String LISTING = "combline.listing";

  /**
   * This property holds a commit's number instead of "true", so that a statement which arrives late
   * cannot settle another commit's cut.
   */
  private static final String SETTLED = "combline.settled";

  /**
   * The view {@code cut} has this text as its seqno property. The property cannot be removed, since
   * Hive keeps the properties of a view that is replaced.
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

  /** Returns the cut that makes every live view fail while a source's tables are being made. */
  static Cut placeholder(String identity) {
    return new Cut(identity, NONE, NONE, "none", false, Listing.NONE);
  }

  static Cut at(DesiredCatalog desired) {
    return new Cut(
        desired.identity(),
        desired.commit(),
        desired.seqno(),
        desired.digest(),
        true,
        Listing.CURRENT);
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

  /** Whether Hive, at this cut, already shows readers all that a commit would. */
  boolean shows(DesiredCatalog desired) {
    return identity.equals(desired.identity())
        && seqno == desired.seqno()
        && digest.equals(desired.digest());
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
