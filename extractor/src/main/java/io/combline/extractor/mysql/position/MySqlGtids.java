package io.combline.extractor.mysql.position;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;

/** MySQL's GTID set. An origin is a server's UUID, or {@code uuid:tag}. */
public final class MySqlGtids implements Gtids {
  /** For each origin, maps the first number of each unbroken run to its last number. */
  private final Map<String, NavigableMap<Long, long[]>> runs = new TreeMap<>();

  private String latestOrigin = "";
  private long[] latestRunEnd = {-1};

  public static MySqlGtids parse(String text) {
    MySqlGtids set = new MySqlGtids();
    for (String server : text.toLowerCase(Locale.ROOT).replaceAll("\\s", "").split(",", -1)) {
      String[] parts = server.split(":", -1);
      String origin = parts[0];
      for (int i = 1; i < parts.length; i++) {
        if (Character.isDigit(parts[i].charAt(0))) {
          String[] ends = parts[i].split("-", -1);
          set.runsOf(origin)
              .put(Long.parseLong(ends[0]), new long[] {Long.parseLong(ends[ends.length - 1])});
        } else {
          origin = parts[0] + ":" + parts[i];
        }
      }
    }
    return set;
  }

  private NavigableMap<Long, long[]> runsOf(String origin) {
    return runs.computeIfAbsent(origin, unused -> new TreeMap<>());
  }

  @Override
  public boolean has(String origin, long number) {
    return has(origin, number, number);
  }

  private boolean has(String origin, long first, long last) {
    NavigableMap<Long, long[]> known = runs.get(origin);
    Map.Entry<Long, long[]> run = known == null ? null : known.floorEntry(first);
    return run != null && run.getValue()[0] >= last;
  }

  @Override
  public void add(String origin, long number) {
    if (latestRunEnd[0] == number - 1 && origin.equals(latestOrigin)) {
      latestRunEnd[0] = number;
    } else if (!has(origin, number)) {
      insert(origin, number);
    }
  }

  private void insert(String origin, long number) {
    NavigableMap<Long, long[]> known = runsOf(origin);
    long[] next = known.remove(number + 1);
    long[] end = next == null ? new long[] {number} : next;
    Map.Entry<Long, long[]> before = known.floorEntry(number);
    known.put(before != null && before.getValue()[0] == number - 1 ? before.getKey() : number, end);
    // The shortcut in add() is only for an origin's last run, which cannot grow into another.
    latestOrigin = known.higherKey(number) == null ? origin : "";
    latestRunEnd = end;
  }

  @Override
  public boolean covers(Gtids other) {
    return other instanceof MySqlGtids set
        && set.runs.entrySet().stream()
            .allMatch(
                origin ->
                    origin.getValue().entrySet().stream()
                        .allMatch(run -> has(origin.getKey(), run.getKey(), run.getValue()[0])));
  }

  @Override
  public boolean sharesOriginWith(Gtids other) {
    return other instanceof MySqlGtids set
        && !Collections.disjoint(runs.keySet(), set.runs.keySet());
  }

  @Override
  public boolean isEmpty() {
    return runs.isEmpty();
  }

  @Override
  public Gtids copy() {
    return parse(toString());
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(",");
    runs.forEach(
        (origin, known) -> {
          StringBuilder one = new StringBuilder(origin);
          known.forEach((first, end) -> one.append(':').append(first).append('-').append(end[0]));
          text.add(one);
        });
    return text.toString();
  }
}
