package io.combline.extractor.mysql.position;

/**
 * A growing set of transactions. Each has an origin, which is the part of its GTID before the
 * number, and that number.
 */
public sealed interface Gtids permits MySqlGtids, MariaDbGtids {
  boolean has(String origin, long number);

  void add(String origin, long number);

  /** Whether a log that has these transactions has got at least as far as one with the others. */
  boolean covers(Gtids other);

  /** Whether both have transactions of one server. */
  boolean sharesOriginWith(Gtids other);

  boolean isEmpty();

  Gtids copy();
}
