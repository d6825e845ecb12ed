package io.combline.hive.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.MergePlan;
import io.combline.core.model.TableName;
import io.combline.hive.HiveJobs;
import io.combline.hive.Schemas;
import io.combline.hive.TestHive;
import io.combline.hive.session.HiveSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each shape of view, over staging alone, over a base with changes, and merged. */
class LiveViewIT {
  private static final String[] EVERY_TYPE = {
    "t TINYINT",
    "s SMALLINT",
    "l BIGINT",
    "n DECIMAL(10,2)",
    "w DECIMAL(38,10)",
    "f FLOAT",
    "d DOUBLE",
    "day DATE",
    "at TIMESTAMP",
    "text STRING",
    "bytes BINARY",
    "flag BOOLEAN"
  };
  private static final String LOW =
      "-128|-32768|-9223372036854775808|-0.01|-0.0000000001|-0.0|-0.0|1582-10-10|0001-01-01 00:00:00.000001|||false";
  private static final String HIGH =
      "127|32767|9223372036854775807|99999999.99|9999999999999999999999999999.9999999999|0.1|1.5E300"
          + "|9999-12-31|2024-03-10 02:30:00.123456|a\\nb\\\\é😀|AP8B|true";
  private static final String NULLS =
      String.join("|", Collections.nCopies(EVERY_TYPE.length, "\\N"));

  private final StoredStates source = new StoredStates();

  @AfterEach
  void close() {
    source.close();
  }

  @Test
  void wholeRows(@TempDir Path folder) throws Exception {
    long table = source.create(Schemas.of("whole", withEveryType("*id INT")));
    source.write(
        table,
        "I|1|" + LOW,
        "I|2|" + HIGH,
        "I|3|" + NULLS,
        "I|4|" + LOW,
        "I|5|" + HIGH,
        "D|5|" + NULLS);
    source.publish();
    assertRows(table, "1|" + LOW, "2|" + HIGH, "3|" + NULLS, "4|" + LOW);

    MergePlan plan = source.planMerge(table);
    try (HiveJobs jobs = source.newJobs()) {
      TestHive.beeline(Files.writeString(folder.resolve("merge.hql"), jobs.mergeScript(plan)));
    }
    source.finishMerge(plan);
    source.write(table, "D|3|" + NULLS, "D|4|" + NULLS, "I|4|" + HIGH, "I|6|" + LOW);
    source.publish();
    source.write(table, "D|1|" + NULLS, "I|7|" + LOW);
    String view = source.view(table);
    assertRows(table, "1|" + LOW, "2|" + HIGH, "4|" + HIGH, "6|" + LOW);
    assertThat(TestHive.rows("SELECT * FROM " + view + " LIMIT 3")).hasSize(3);
    assertThat(TestHive.rows("SELECT count(*) FROM " + view)).containsExactly("4");
    assertThat(
            TestHive.rows("SELECT id FROM " + view + " WHERE t = -128 AND day < DATE '1582-10-11'"))
        .containsExactlyInAnyOrder("1", "6");
    assertThat(
            TestHive.rows(
                "SELECT a.id, b.id FROM %s a JOIN %s b ON a.id + 2 = b.id".formatted(view, view)))
        .containsExactlyInAnyOrder("2|4", "4|6");

    source.publish();
    String[] expected = {"2|" + HIGH, "4|" + HIGH, "6|" + LOW, "7|" + LOW};
    try (HiveSession session = HiveSession.open(TestHive.settings())) {
      session.execute("SET hive.auto.convert.join=false");
      assertThat(TestHive.rows(session, "SELECT id FROM " + view))
          .containsExactlyInAnyOrder("2", "4", "6", "7");
    }
    assertRowsAfterMerge(table, expected);
  }

  @Test
  void partialRows() throws IOException {
    long table = source.create(Schemas.of("partial", withEveryType("*id INT")));
    source.write(
        table,
        "I|1|" + LOW,
        "I|2|" + LOW,
        "I|3|" + HIGH,
        "I|4|" + HIGH,
        "I|5|" + LOW,
        "I|9|" + HIGH,
        "U1100000000000|5|" + NULLS);
    source.publish();
    source.merge(table);
    source.write(
        table,
        "U1111111111111|1|" + HIGH,
        "U1100000000000|2|5" + NULLS.substring(2),
        "U1010000000000|2|" + NULLS,
        "U1111111111111|3|" + LOW,
        "D|3|" + NULLS,
        "D|4|" + NULLS,
        "I|4|" + LOW,
        "U1100000000000|4|7" + NULLS.substring(2),
        "I|6|" + HIGH);
    source.publish();
    String[] expected = {
      "1|" + HIGH,
      "2|" + LOW.replace("-128|-32768", "5|\\N"),
      "4|" + LOW.replace("-128", "7"),
      "5|" + LOW.replace("-128", "\\N"),
      "6|" + HIGH,
      "9|" + HIGH
    };
    assertRows(table, expected);
    assertThat(TestHive.rows("SELECT count(*), sum(n) FROM " + source.view(table) + " WHERE t > 5"))
        .containsExactly("4|299999999.96");
    assertRowsAfterMerge(table, expected);
  }

  @Test
  void multiset() throws IOException {
    long table = source.create(Schemas.of("bag", EVERY_TYPE));
    String zero = LOW.replace("-0.0|-0.0", "0.0|0.0");
    List<String> lines = new ArrayList<>(Collections.nCopies(2001, "I|" + HIGH));
    lines.addAll(
        List.of("I|" + LOW, "I|" + LOW, "I|" + zero, "I|" + NULLS, "I|" + NULLS, "D|" + LOW));
    source.write(table, lines.toArray(String[]::new));
    source.publish();
    source.merge(table);
    source.write(table, "D|" + HIGH, "D|" + NULLS, "D|" + zero, "I|" + LOW);
    source.publish();
    String[] expected =
        Stream.concat(Collections.nCopies(2000, HIGH).stream(), Stream.of(LOW, LOW, NULLS))
            .toArray(String[]::new);
    assertRows(table, expected);
    assertThat(
            TestHive.rows(
                "SELECT count(*) FROM " + source.view(table) + " WHERE t IS NULL OR t < 0"))
        .containsExactly("3");
    assertRowsAfterMerge(table, expected);
  }

  @Test
  void olderVersionsAreMappedByColumnId() throws IOException {
    long table =
        source.create(Schemas.of("grown", "*id INT", "gone STRING", "f FLOAT", "n DECIMAL(5,2)"));
    source.write(table, "I|1|x|0.1|1.25", "I|2|y|0.5|2.25", "I|3|z|1.5|3.25");
    source.publish();
    source.merge(table);
    source.write(table, "I|4|w|0.1|4.25", "U1001|2|\\N|\\N|9.75");
    source.publish();
    source.alter(
        table,
        Schemas.of(
            "grown",
            "price DECIMAL(20,2) #4",
            "*id BIGINT #1",
            "f DOUBLE #3",
            "gone STRING #5 =it's; ${x}\\",
            "b BINARY #6 =AP8=",
            "g FLOAT #7 =0.1",
            "day DATE #8 =0000-00-00",
            "at TIMESTAMP #9 =1582-10-10 02:30:00.5",
            "flag BOOLEAN #10 =false"));
    source.change(table, fileSet -> fileSet.plusRawColumns(Set.of(8)));
    source.write(
        table,
        "D|\\N|3",
        "U010100000|\\N|4|\\N|set",
        "I|5.25|4294967296|2.5|new|AA==|1.0|2020-01-01|\\N|true");
    source.publish();
    String fills = "|AP8=|0.1|\\N|1582-10-10 02:30:00.5|false|0000-00-00";
    String[] expected = {
      "1.25|1|0.10000000149011612|it's; ${x}\\" + fills,
      "9.75|2|0.5|it's; ${x}\\" + fills,
      "4.25|4|0.10000000149011612|set" + fills,
      "5.25|4294967296|2.5|new|AA==|1.0|2020-01-01|\\N|true|\\N"
    };
    assertThat(source.rows(table)).containsExactlyInAnyOrder(expected);
    assertThat(
            TestHive.rows(
                "SELECT id FROM "
                    + source.view(table)
                    + " WHERE id < 2147483648 AND g = CAST(0.1 AS FLOAT)"))
        .containsExactlyInAnyOrder("1", "2", "4");
    source.merge(table);
    source.publish();
    assertThat(source.rows(table)).containsExactlyInAnyOrder(expected);
  }

  @Test
  void addedDefaultsThatHiveWouldFoldWronglyAreExact() throws IOException {
    long table = source.create(Schemas.of("filled", "*id INT"));
    source.write(table, "I|1");
    source.publish();
    List<String> fills =
        List.of("a\0" + "12\0\0" + "7", "-0.0", "-0.0", "NaN", "-Infinity", "7.038531E-26");
    source.alter(
        table,
        Schemas.of(
            "filled",
            "*id INT",
            "text STRING =" + fills.get(0),
            "d DOUBLE =" + fills.get(1),
            "f FLOAT =" + fills.get(2),
            "nan DOUBLE =" + fills.get(3),
            "low FLOAT =" + fills.get(4),
            "rounded FLOAT =" + fills.get(5)));
    source.publish();
    String row = "1|" + String.join("|", fills);
    assertRows(table, row);
    assertRowsAfterMerge(table, row);
  }

  @Test
  void keysOfAwkwardTypesJoinExactly() throws IOException {
    long table =
        source.create(
            Schemas.of(
                "keyed", "*day DATE", "*bytes BINARY", "*text STRING", "*d DOUBLE", "v INT"));
    long other = source.create(Schemas.of("other", "*v INT", "name STRING"));
    source.change(table, fileSet -> fileSet.plusRawColumns(Set.of(1)));
    source.write(
        table,
        "I|\\N|/w==|a|0.0|1|0000-00-00",
        "I|\\N|/w==|a|0.0|2|2020-00-00",
        "I|\\N|/g==|a|0.0|3|0000-00-00",
        "I|\\N|/w==|a |0.0|4|0000-00-00",
        "I|\\N|/w==|a|-0.0|5|0000-00-00",
        "I|2020-01-01|/w==|a|0.0|6");
    source.write(other, "I|1|one", "I|2|two", "I|7|seven");
    source.publish();
    source.merge(table);
    source.write(table, "D|\\N|/w==|a|0.0|\\N|0000-00-00", "I|2020-01-01|/w==|a|0.0|7");
    source.publish();
    assertThat(TestHive.columns(source.view(table)))
        .containsExactly("day", "bytes", "text", "d", "v", "day__raw");
    assertThat(
            TestHive.rows(
                "SELECT k.v, k.day__raw, o.name FROM %s k LEFT JOIN %s o ON k.v = o.v"
                    .formatted(source.view(table), source.view(other))))
        .containsExactlyInAnyOrder(
            "2|2020-00-00|two",
            "3|0000-00-00|\\N",
            "4|0000-00-00|\\N",
            "5|0000-00-00|\\N",
            "7|\\N|seven");
  }

  @Test
  void floatsComeBackBitForBit() throws IOException {
    long table = source.create(Schemas.of("floats", "*id INT", "f FLOAT", "d DOUBLE"));
    Random random = new Random(1);
    List<String> rows =
        new ArrayList<>(
            List.of(
                "-1|1.4E-45|4.9E-324",
                "-2|3.4028235E38|1.7976931348623157E308",
                "-3|-0.0|-0.0",
                "-4|NaN|-Infinity",
                "-5|7.038531E-26|2.2250738585072014E-308"));
    for (int id = 0; id < 5000; id++) {
      double fewDigits =
          Double.parseDouble(random.nextInt(100_000) + "e" + (random.nextInt(600) - 300));
      double value = id % 2 == 0 ? fewDigits : Double.longBitsToDouble(random.nextLong());
      rows.add(id + "|" + Float.intBitsToFloat(random.nextInt()) + "|" + value);
    }
    source.write(table, rows.stream().map(row -> "I|" + row).toArray(String[]::new));
    source.publish();
    assertThat(source.rows(table).stream().sorted()).isEqualTo(rows.stream().sorted().toList());
    source.merge(table);
    source.publish();
    assertThat(source.rows(table).stream().sorted()).isEqualTo(rows.stream().sorted().toList());
  }

  @Test
  void queryThatMeetsAnOlderCutFails() throws IOException {
    long merged = source.create(Schemas.of("merged", "*id INT"));
    long emptied = source.create(Schemas.of("emptied", "*id INT"));
    source.write(merged, "I|1");
    source.write(emptied, "I|1");
    source.publish();
    source.write(emptied, "D|1");
    source.publish();
    source.merge(merged);
    source.merge(emptied);
    source.publish();
    assertThat(source.rows(emptied)).isEmpty();

    source.showCutOf(source.history.firstEntry().getValue());
    for (long table : List.of(merged, emptied)) {
      assertThatThrownBy(
              () -> TestHive.rows("SELECT count(*) FROM " + source.view(table) + " WHERE id = 1"))
          .hasMessageContaining("ASSERT_TRUE")
          .hasMessageNotContaining("\tat ");
    }
  }

  @Test
  void namesAndCommentsStayText() {
    String comment = "it's \"a\"; b\\c `d` ${env:HOME} -- é😀\nline\r\ncombline.location\tx";
    List<String> names =
        List.of("Select", "item no", "_col0", "row__id", "Größe", "${x}", "c2", "c1", "op", "9%");
    List<Column> columns = new ArrayList<>();
    for (String name : names) {
      String text = columns.isEmpty() ? comment : "x".repeat(5000);
      columns.add(
          new Column(
              columns.size() + 1,
              name,
              "int",
              ColumnType.integer(32, true),
              true,
              text,
              null,
              Map.of()));
    }
    long table =
        source.create(Schemas.of(new TableName("my-shop", "Order"), comment, columns, List.of(1)));
    source.write(table, "I|1|2|3|4|5|6|7|8|9|10");
    source.publish();
    source.reconcile();

    assertThat(source.view(table)).isEqualTo(source.source + "_my_shop.`order`");
    assertThat(TestHive.columns(source.view(table)))
        .isEqualTo(names.stream().map(source.table(table).publishedName().columns()::get).toList());
    assertRows(table, "1|2|3|4|5|6|7|8|9|10");
    List<String> comments =
        TestHive.session()
            .query(
                "SELECT 1",
                results -> {
                  var catalog = results.getStatement().getConnection().getMetaData();
                  var tables = catalog.getTables(null, source.source + "_my_shop", "order", null);
                  var fields =
                      catalog.getColumns(null, source.source + "_my_shop", "order", "select");
                  assertThat(tables.next() && fields.next()).isTrue();
                  return List.of(tables.getString("REMARKS"), fields.getString("REMARKS"));
                });
    assertThat(comments).containsExactly(comment, comment);
  }

  private static String[] withEveryType(String first) {
    return Stream.concat(Stream.of(first), Stream.of(EVERY_TYPE)).toArray(String[]::new);
  }

  private void assertRowsAfterMerge(long table, String... staged) throws IOException {
    source.merge(table);
    source.publish();
    assertThat(source.fileSet(table).segments()).isEmpty();
    assertRows(table, staged);
  }

  private void assertRows(long table, String... staged) {
    List<String> expected =
        Stream.of(staged)
            .map(row -> row.replace("\\n", "\n").replace("\\\\", "\\"))
            .sorted()
            .toList();
    assertThat(source.rows(table).stream().sorted().toList()).isEqualTo(expected);
  }
}
