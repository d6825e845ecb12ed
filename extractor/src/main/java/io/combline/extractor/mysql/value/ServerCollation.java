package io.combline.extractor.mysql.value;

import static java.util.stream.Collectors.joining;

import io.combline.core.cascade.Collation;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlLiterals;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Compares text as one of the server's collations does, by asking the server about literals. That
 * reads no row.
 *
 * <p>A text's hash is that of its primary weights, without those of spaces. The weights of a text
 * are those of its characters in turn, unless two neighbours form a contraction, as "ch" does in
 * Czech. So the server is asked once about each character and each pair, and about a whole text
 * only if that has a contraction, or has the hash of another text.
 */
public final class ServerCollation implements Collation {
  private static final int ASCII = 128;
  private static final int FACTOR = 0x01000193;
  private static final int MOST_CACHED = 200_000;
  private static final int LITERALS_PER_QUERY = 500;

  /** The errors for an unknown character set or collation, and for two that do not go together. */
  private static final Set<Integer> UNKNOWN_NAME = Set.of(1115, 1253, 1273);

  /** The hash of some weights, and the factor by which they shift the hash of those before them. */
  private record Weights(int hash, int shift) {
    static final Weights NONE = new Weights(0, 1);

    Weights then(Weights next) {
      return new Weights(hash * next.shift + next.hash, shift * next.shift);
    }
  }

  private final SourceServer server;
  private final String name;
  private final Map<String, Weights> cache = new ConcurrentHashMap<>();
  private final Map<List<Object>, Boolean> comparisons = new ConcurrentHashMap<>();
  private final AtomicReferenceArray<Weights> asciiWeights = new AtomicReferenceArray<>(ASCII);

  /** This has a one for each pair of ASCII characters that is known to be no contraction. */
  private final AtomicIntegerArray plainAsciiPairs = new AtomicIntegerArray(ASCII * ASCII);

  private ServerCollation(SourceServer server, String name) {
    this.server = server;
    this.name = name;
  }

  /** The result is empty if the server has no collation of that name. */
  public static Optional<Collation> of(SourceServer server, String name) {
    ServerCollation collation = new ServerCollation(server, name);
    return collation.ask(
        session -> {
          try {
            collation.weigh(session, List.of());
            // Whether a binary collation ignores trailing spaces differs between the servers.
            boolean exact = name.endsWith("_bin") && !collation.same(session, "a", "a ");
            return Optional.of(exact ? Collation.EXACT : collation);
          } catch (SQLException e) {
            if (UNKNOWN_NAME.contains(e.getErrorCode())) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  @Override
  public int hash(Object value) {
    String text = (String) value;
    int hash = 0;
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      Weights weights = character < ASCII ? asciiWeights.get(character) : null;
      if (weights == null
          || (i > 0 && plainAsciiPairs.get(text.charAt(i - 1) * ASCII + character) == 0)) {
        return weightsOf(text).hash();
      }
      hash = hash * weights.shift() + weights.hash();
    }
    return hash;
  }

  private Weights weightsOf(String text) {
    int[] points = text.codePoints().toArray();
    List<String> pieces = new ArrayList<>();
    for (int i = 0; i < points.length; i++) {
      if (i > 0) {
        pieces.add(mayContract(points, i) ? new String(points, i - 1, 2) : "");
      }
      pieces.add(new String(points, i, 1));
    }
    // Single characters have the even indexes, and each pair lies between its two characters.
    List<Weights> weights = lookUp(pieces);
    Weights whole = Weights.NONE;
    for (int i = 0; i < points.length; i++) {
      Weights single = weights.get(2 * i);
      if (mayContract(points, i)
          && !weights.get(2 * i - 2).then(single).equals(weights.get(2 * i - 1))) {
        return lookUp(List.of(text)).get(0);
      }
      if (points[i] < ASCII) {
        asciiWeights.set(points[i], single);
        if (i > 0 && points[i - 1] < ASCII) {
          plainAsciiPairs.set(points[i - 1] * ASCII + points[i], 1);
        }
      }
      whole = whole.then(single);
    }
    return whole;
  }

  /** Two Chinese characters or Korean syllables never do, and have too many pairs to ask about. */
  private static boolean mayContract(int[] points, int second) {
    return second > 0 && !(standsAlone(points[second - 1]) && standsAlone(points[second]));
  }

  private static boolean standsAlone(int point) {
    return Character.isIdeographic(point)
        || Character.UnicodeBlock.HANGUL_SYLLABLES.equals(Character.UnicodeBlock.of(point));
  }

  private List<Weights> lookUp(List<String> texts) {
    List<Weights> weights = new ArrayList<>();
    for (String text : texts) {
      Weights known = cache.get(text);
      while (known == null) {
        learn(texts.subList(weights.size(), texts.size()));
        known = cache.get(text);
      }
      weights.add(known);
    }
    return weights;
  }

  private void learn(List<String> texts) {
    if (cache.size() > MOST_CACHED) {
      cache.clear();
    }
    List<String> unknown =
        texts.stream()
            .filter(text -> !cache.containsKey(text))
            .distinct()
            .limit(LITERALS_PER_QUERY)
            .toList();
    List<Weights> found = ask(session -> weigh(session, unknown));
    for (int i = 0; i < found.size(); i++) {
      cache.put(unknown.get(i), found.get(i));
    }
  }

  private List<Weights> weigh(SqlSession session, List<String> texts) throws SQLException {
    String weight = "HEX(WEIGHT_STRING(%s" + (session.isMariaDb() ? " LEVEL 1))" : "))");
    SqlSession.Row row =
        session
            .query(
                texts.stream()
                    .map(text -> ", " + weight.formatted(literal(text)) + " AS w")
                    .collect(joining("", "SELECT " + weight.formatted(literal(" ")) + " AS w", "")))
            .get(0);
    String space = primary(session, row.text(0));
    List<Weights> weights = new ArrayList<>();
    for (int i = 1; i <= texts.size(); i++) {
      weights.add(without(space, primary(session, row.text(i))));
    }
    return weights;
  }

  /**
   * MySQL's Unicode 9 collations end each level with a weight of zero. Weights are in hexadecimal.
   */
  private String primary(SqlSession session, String weights) {
    boolean hasLevels = !session.isMariaDb() && name.contains("_0900_");
    for (int at = 0; hasLevels && at < weights.length(); at += 4) {
      if (weights.startsWith("0000", at)) {
        return weights.substring(0, at);
      }
    }
    return weights;
  }

  /** Most collations ignore spaces at the end of a text, so the hash ignores all. */
  private static Weights without(String space, String weights) {
    int unit = Math.max(1, space.length());
    Weights kept = Weights.NONE;
    for (int at = 0; at < weights.length(); at += unit) {
      String one = weights.substring(at, Math.min(weights.length(), at + unit));
      for (int i = 0; !one.equals(space) && i < one.length(); i++) {
        kept = kept.then(new Weights(one.charAt(i), FACTOR));
      }
    }
    return kept;
  }

  @Override
  public boolean same(Object stored, Object wanted) {
    if (stored.equals(wanted)) {
      return true;
    }
    if (comparisons.size() > MOST_CACHED) {
      comparisons.clear();
    }
    return comparisons.computeIfAbsent(
        List.of(stored, wanted),
        unused -> ask(session -> same(session, (String) stored, (String) wanted)));
  }

  private boolean same(SqlSession session, String one, String other) throws SQLException {
    return session.value("SELECT %s = %s AS s".formatted(literal(one), literal(other))).equals("1");
  }

  private String literal(String text) {
    return "CONVERT(%s USING %s) COLLATE %s"
        .formatted(
            SqlLiterals.text(text),
            SqlSession.quote(CharacterSets.of(name)),
            SqlSession.quote(name));
  }

  private <T> T ask(SourceServer.Work<T> work) {
    return server.poll("compare text by the collation " + name, work);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ServerCollation collation && name.equals(collation.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }
}
