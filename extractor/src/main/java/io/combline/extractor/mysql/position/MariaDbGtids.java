package io.combline.extractor.mysql.position;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * MariaDB's {@code gtid_binlog_state}: the last number of each origin, {@code domain-server}, with
 * each domain's latest transaction listed last. Numbers need not rise from one server to the next.
 */
public final class MariaDbGtids implements Gtids {
  private final Map<String, long[]> last = new LinkedHashMap<>();
  private String latestOrigin = "";
  private long[] latestNumber = {0};

  public static MariaDbGtids parse(String text) {
    MariaDbGtids state = new MariaDbGtids();
    for (String gtid : text.replaceAll("\\s", "").split(",", -1)) {
      if (!gtid.isEmpty()) {
        int dash = gtid.lastIndexOf('-');
        state.add(gtid.substring(0, dash), Long.parseUnsignedLong(gtid.substring(dash + 1)));
      }
    }
    return state;
  }

  @Override
  public boolean has(String origin, long number) {
    long[] known = last.get(origin);
    return known != null && Long.compareUnsigned(known[0], number) >= 0;
  }

  @Override
  public void add(String origin, long number) {
    if (!origin.equals(latestOrigin)) {
      latestOrigin = origin;
      latestNumber = new long[1];
      last.remove(origin);
      last.put(origin, latestNumber);
    }
    latestNumber[0] = number;
  }

  /** Returns the latest transaction of each domain, which is what a replica connects with. */
  public MariaDbGtids latest() {
    Map<String, Map.Entry<String, long[]>> byDomain = new TreeMap<>();
    last.entrySet().forEach(entry -> byDomain.put(entry.getKey().split("-", -1)[0], entry));
    MariaDbGtids latest = new MariaDbGtids();
    byDomain.values().forEach(entry -> latest.add(entry.getKey(), entry.getValue()[0]));
    return latest;
  }

  @Override
  public boolean covers(Gtids other) {
    return other instanceof MariaDbGtids state
        && state.latest().last.entrySet().stream()
            .allMatch(entry -> has(entry.getKey(), entry.getValue()[0]));
  }

  /** Returns the entries that the other set does not have. */
  public MariaDbGtids without(Gtids others) {
    MariaDbGtids rest = new MariaDbGtids();
    last.forEach(
        (origin, number) -> {
          if (!others.has(origin, number[0])) {
            rest.add(origin, number[0]);
          }
        });
    return rest;
  }

  /** Returns the origin of the transaction that was added last. */
  public String lastOrigin() {
    return latestOrigin;
  }

  public long lastNumber() {
    return latestNumber[0];
  }

  /** Returns the state that a replica connects with to get the last transaction again. */
  public MariaDbGtids beforeLast() {
    MariaDbGtids before = latest();
    before.add(latestOrigin, latestNumber[0] - 1);
    return before;
  }

  @Override
  public boolean sharesOriginWith(Gtids other) {
    return other instanceof MariaDbGtids state
        && !Collections.disjoint(last.keySet(), state.last.keySet());
  }

  @Override
  public boolean isEmpty() {
    return last.isEmpty();
  }

  @Override
  public Gtids copy() {
    return parse(toString());
  }

  @Override
  public String toString() {
    return last.entrySet().stream()
        .map(entry -> entry.getKey() + "-" + Long.toUnsignedString(entry.getValue()[0]))
        .collect(joining(","));
  }
}
