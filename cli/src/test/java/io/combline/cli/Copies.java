package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;

/**
 * Compares copies with their source tables. Each side is read with plain SQL, by none of our code.
 */
final class Copies {
  /** Each Hive query costs seconds, so one reads several views. */
  private static final int VIEWS_PER_QUERY = 12;

  private static final int SHOWN_ROWS = 5;
  private static final String RAW = "__raw";
  private static final Pattern PERIOD = Pattern.compile("(.+)_(day|month|year)(_[0-9a-f]{6})?");

  /** Runs a query on the views. */
  interface Engine {
    List<List<String>> query(String sql);
  }

  record Pair(Schema schema, String table, String view) {}

  /**
   * A view's columns. Those that the source lacks are in {@code raw}, and the period is the last.
   */
  record Shape(Pair pair, List<String> names, List<String> types, List<String> raw) {
    Optional<MatchResult> period() {
      return raw.stream()
          .flatMap(name -> Stream.of(PERIOD.matcher(name)).filter(Matcher::matches))
          .map(Matcher::toMatchResult)
          .findFirst();
    }
  }

  private Copies() {}

  static void assertEqual(Engine hive, List<Pair> pairs) {
    assertThat(pairs).isNotEmpty();
    SoftAssertions softly = new SoftAssertions();
    for (int from = 0; from < pairs.size(); from += VIEWS_PER_QUERY) {
      List<Shape> shapes =
          pairs.subList(from, Math.min(pairs.size(), from + VIEWS_PER_QUERY)).stream()
              .map(pair -> shape(hive, pair))
              .toList();
      List<List<String>> rows =
          hive.query(
              IntStream.range(0, shapes.size())
                  .mapToObj(i -> select(i, shapes.get(i)))
                  .collect(Collectors.joining(" UNION ALL ")));
      for (int i = 0; i < shapes.size(); i++) {
        String tag = Integer.toString(i);
        List<String> lines =
            rows.stream().filter(row -> row.get(0).equals(tag)).map(row -> row.get(1)).toList();
        softly
            .assertThat(differences(shapes.get(i), lines))
            .as("%s", shapes.get(i).pair())
            .isEmpty();
      }
    }
    softly.assertAll();
  }

  private static Shape shape(Engine hive, Pair pair) {
    List<List<String>> described = hive.query("DESCRIBE " + pair.view());
    List<String> names = described.stream().map(row -> row.get(0).strip()).toList();
    List<List<String>> declared = pair.schema().columns(pair.table());
    int width = declared.size();
    assertThat(names).as("the columns of %s", pair).hasSizeGreaterThanOrEqualTo(width);
    String last = names.get(names.size() - 1);
    assertThat(names.subList(width, names.size()))
        .allMatch(
            name -> name.endsWith(RAW) || (name.equals(last) && PERIOD.matcher(name).matches()));
    assertNamed(pair, declared, names);
    return new Shape(
        pair,
        names.subList(0, width),
        described.stream().map(row -> row.get(1).strip().replaceAll("\\(.*", "")).toList(),
        names.subList(width, names.size()));
  }

  static void assertNamed(Pair pair, List<List<String>> declared, List<String> names) {
    for (int i = 0; i < declared.size(); i++) {
      String name = declared.get(i).get(0).toLowerCase(Locale.ROOT);
      if (name.matches("[a-z]+(_[a-z0-9]+)*")) {
        assertThat(names.get(i))
            .as("a column of %s", pair)
            .startsWith(name.substring(0, Math.min(name.length(), 50)));
      }
    }
  }

  private static String select(int tag, Shape shape) {
    List<String> values = new ArrayList<>();
    for (int i = 0; i < shape.names().size(); i++) {
      String name = shape.names().get(i);
      String text =
          switch (shape.types().get(i)) {
            case "binary" -> "hex(`" + name + "`)";
            case "date" -> dayOf(name);
            default -> "CAST(`" + name + "` AS STRING)";
          };
      if (shape.raw().contains(name + RAW)) {
        text = "coalesce(" + text + ", `" + name + RAW + "`)";
      }
      values.add(text);
    }
    shape
        .period()
        .ifPresent(period -> values.addAll(List.of(dayOf(period.group(1)), dayOf(period.group()))));
    return select(tag, values, shape.pair().view());
  }

  /** Hive 3 casts any table's old dates to text in the Julian calendar. */
  private static String dayOf(String column) {
    return "substr(CAST(CAST(`" + column + "` AS TIMESTAMP) AS STRING), 1, 10)";
  }

  /** Gives each row as a tag and one line, so that queries of any shape can share a UNION. */
  static String select(int tag, List<String> texts, String from) {
    return "SELECT %d AS tag, concat_ws(',', %s) AS line FROM %s"
        .formatted(
            tag,
            texts.stream()
                .map(text -> "coalesce(hex(" + text + "), 'NULL')")
                .collect(Collectors.joining(", ")),
            from);
  }

  static List<String> decode(String line) {
    return Stream.of(line.split(",", -1))
        .map(
            hex ->
                hex.equals("NULL")
                    ? null
                    : new String(HexFormat.of().parseHex(hex), StandardCharsets.UTF_8))
        .toList();
  }

  private static List<String> differences(Shape shape, List<String> lines) {
    List<List<String>> rows = lines.stream().map(Copies::decode).toList();
    int width = shape.names().size();
    Stream<String> wrongPeriods =
        shape.period().stream()
            .flatMap(
                period ->
                    rows.stream()
                        .filter(
                            row ->
                                !Objects.equals(
                                    firstDay(row.get(width), period.group(2)), row.get(width + 1))))
            .limit(SHOWN_ROWS)
            .map(row -> "the wrong period: %.500s".formatted(row));
    return Stream.concat(
            wrongPeriods,
            differencesOfRows(shape, rows.stream().map(row -> row.subList(0, width)).toList())
                .stream())
        .toList();
  }

  private static String firstDay(String day, String unit) {
    int kept = Map.of("day", 10, "month", 7, "year", 4).get(unit);
    return day == null ? null : day.substring(0, kept) + "0000-01-01".substring(kept);
  }

  static List<String> differencesOfRows(Shape shape, List<List<String>> rows) {
    Map<List<Object>, Integer> surplus = new HashMap<>();
    rows.forEach(row -> surplus.merge(values(shape, row, false), 1, Integer::sum));
    for (List<String> row : shape.pair().schema().rows(shape.pair().table())) {
      surplus.merge(values(shape, row, true), -1, Integer::sum);
    }
    return surplus.entrySet().stream()
        .filter(entry -> entry.getValue() != 0)
        .limit(SHOWN_ROWS)
        .map(entry -> "%+d in the copy: %.500s".formatted(entry.getValue(), entry.getKey()))
        .toList();
  }

  private static List<Object> values(Shape shape, List<String> row, boolean ofSource) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < row.size(); i++) {
      values.add(row.get(i) == null ? null : value(shape.types().get(i), row.get(i), ofSource));
    }
    return values;
  }

  private static Object value(String type, String text, boolean ofSource) {
    return switch (type) {
      // The source gives a FLOAT as the double of the same value.
      case "float" -> ofSource ? (float) Double.parseDouble(text) : Float.parseFloat(text);
      case "boolean" -> Boolean.valueOf(text);
      case "double" -> Double.valueOf(text);
      case "decimal" -> text.equals("NaN") ? text : new BigDecimal(text).stripTrailingZeros();
      case "timestamp" -> text.replaceFirst("\\.0*$|(\\.\\d*[1-9])0+$", "$1");
      default -> text;
    };
  }
}
