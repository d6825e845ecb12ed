package io.combline.extractor.mysql.position;

/**
 * A growing set of transactions. Each has an origin, which is the part of its GTID before the
 * number, and that number.
 */
public sealed interface Gtids permits MySqlGtids, MariaDbGtids {
  boolean has(String origin, long number);

  void add(String origin, long number);

  /**
   * Returns whether a log with these transactions has got at least as far as one with the others.
   */
  boolean covers(Gtids other);

  /** Returns whether both sets have transactions from the same server. */
  boolean sharesOriginWith(Gtids other);

  boolean isEmpty();

  Gtids copy();
}
