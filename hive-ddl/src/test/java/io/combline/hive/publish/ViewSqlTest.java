package io.combline.hive.publish;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.util.Digests;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.views.ViewFingerprint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * Hive keeps a view until its fingerprint changes, so the fingerprint must cover all of its SQL.
 */
class ViewSqlTest {
  private static final Pattern FINGERPRINT =
      Pattern.compile("'combline.fingerprint' = '([0-9a-f]{64})'");

  /** A literal, a word, or any other character that is not white space. */
  private static final Pattern TOKEN = Pattern.compile("'[^']*'|\\w+|\\S");

  private static final List<String> STATEMENTS =
      SampleViews.lives().stream().flatMap(life -> SampleViews.statements(life).stream()).toList();

  @Test
  void digestOfTheSqlIsUpToDate() {
    String digest =
        Digests.of(STATEMENTS.stream().map(ViewSqlTest::normalized).collect(joining("\n")))
            .substring(0, 16);
    assertThat(ViewFingerprint.SQL_DIGEST)
        .withFailMessage(
            "The views' SQL has changed. Set ViewFingerprint.SQL_DIGEST to %s.", digest)
        .isEqualTo(digest);
  }

  @Test
  void viewsWithTheSameFingerprintHaveTheSameSql() {
    Map<String, List<String>> byFingerprint = new HashMap<>();
    for (String statement : STATEMENTS) {
      Matcher found = FINGERPRINT.matcher(statement);
      if (found.find()) {
        byFingerprint
            .computeIfAbsent(found.group(1), unused -> new ArrayList<>())
            .add(statement.replaceAll("commit_number < \\d+", ""));
      }
    }
    assertThat(byFingerprint.values())
        .anyMatch(same -> same.size() > 1)
        .allMatch(same -> Set.copyOf(same).size() == 1);
  }

  @Test
  void fingerprintIgnoresJavaNamesButNotWhereAValueEnds() {
    assertThat(ViewFingerprint.of(new ViewName("a", "b")))
        .isEqualTo(ViewFingerprint.of(List.of("a", "b")))
        .isNotEqualTo(ViewFingerprint.of(List.of("ab", "")))
        .isNotEqualTo(ViewFingerprint.of("a", "b"));
    assertThatThrownBy(() -> ViewFingerprint.of(Set.of("in no fixed order")))
        .isInstanceOf(IllegalArgumentException.class);
  }

  /** Leaves out the white space, and the literals that are a storage's id or a fingerprint. */
  private static String normalized(String statement) {
    return TOKEN
        .matcher(statement)
        .results()
        .map(MatchResult::group)
        .filter(token -> !token.matches("'([0-9a-f]{10}|[0-9a-f-]{36}|[0-9a-f]{64})'"))
        .collect(joining(" "));
  }
}
