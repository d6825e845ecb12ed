package io.combline.cli;

import static java.util.stream.Collectors.joining;

import io.combline.extractor.testing.Case;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;

/** Runs the cases' queries in Hive and in the source, and compares the results. */
final class CaseQueries {
  private static final int QUERIES_PER_BATCH = 8;
  private static final Pattern TABLE = Pattern.compile("\\{(\\w+)}");
  private static final Pattern SELECT_LIST = Pattern.compile("^SELECT (.*?) FROM ");
  private static final Pattern COLUMN_NAME = Pattern.compile("\\w+$");

  private record Query(Schema schema, String text, String inHive, List<String> views) {}

  private CaseQueries() {}

  static void assertSameResults(String hiveUrl, Map<Schema, Case> cases, List<Copies.Pair> pairs) {
    List<Query> queries = new ArrayList<>();
    cases.forEach(
        (schema, one) -> one.queries().forEach(text -> queries.add(query(schema, text, pairs))));
    SoftAssertions softly = new SoftAssertions();
    try (Hive hive = new Hive(hiveUrl)) {
      for (List<Query> batch : batches(queries)) {
        softly.check(() -> compare(hive, batch, softly));
      }
    }
    softly.assertAll();
  }

  private static Query query(Schema schema, String text, List<Copies.Pair> pairs) {
    List<String> views = new ArrayList<>();
    String inHive =
        TABLE
            .matcher(text)
            .replaceAll(
                table -> {
                  String view =
                      pairs.stream()
                          .filter(pair -> pair.schema().equals(schema))
                          .filter(pair -> pair.table().equals(table.group(1)))
                          .findFirst()
                          .orElseThrow(() -> new AssertionError("no such table in " + text))
                          .view();
                  views.add(view);
                  return Matcher.quoteReplacement(view);
                });
    return new Query(schema, text, inHive, views);
  }

  /**
   * No batch reads a view in two queries. Hive would share the scan and join their filters, so that
   * neither would reach the files as it was written.
   */
  private static List<List<Query>> batches(List<Query> queries) {
    List<List<Query>> batches = new ArrayList<>();
    for (Query query : queries) {
      batches.stream()
          .filter(batch -> batch.size() < QUERIES_PER_BATCH)
          .filter(
              batch ->
                  batch.stream().allMatch(one -> Collections.disjoint(one.views(), query.views())))
          .findFirst()
          .ifPresentOrElse(
              batch -> batch.add(query), () -> batches.add(new ArrayList<>(List.of(query))));
    }
    return batches;
  }

  private static void compare(Hive hive, List<Query> batch, SoftAssertions softly) {
    List<List<String>> rows =
        hive.query(
            IntStream.range(0, batch.size())
                .mapToObj(i -> select(i, batch.get(i).inHive()))
                .collect(joining(" UNION ALL ")));
    for (int i = 0; i < batch.size(); i++) {
      String tag = Integer.toString(i);
      Query query = batch.get(i);
      softly
          .assertThat(
              rows.stream()
                  .filter(row -> row.get(0).equals(tag))
                  .map(row -> comparable(Copies.decode(row.get(1)))))
          .as("%s in %s", query.text(), query.schema())
          .containsExactlyInAnyOrderElementsOf(
              query.schema().query(TABLE.matcher(query.text()).replaceAll("$1")).stream()
                  .map(CaseQueries::comparable)
                  .toList());
    }
  }

  /** Hive calls a column without a name by its place, as in {@code _c1}. */
  private static String select(int tag, String query) {
    String[] items =
        SELECT_LIST.matcher(query).results().findFirst().orElseThrow().group(1).split(", ", -1);
    List<String> texts = new ArrayList<>();
    for (int i = 0; i < items.length; i++) {
      Matcher name = COLUMN_NAME.matcher(items[i]);
      texts.add("CAST(`%s` AS STRING)".formatted(name.find() ? name.group() : "_c" + i));
    }
    return Copies.select(tag, texts, "(" + query + ") q" + tag);
  }

  /** The servers print different numbers of zeros after a decimal point. */
  private static List<String> comparable(List<String> row) {
    return row.stream()
        .map(
            text ->
                text != null && text.matches("-?\\d+\\.\\d+")
                    ? new BigDecimal(text).stripTrailingZeros().toPlainString()
                    : text)
        .toList();
  }
}
