package io.combline.hive;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tables with very many columns, of several types. */
class WideTableIT {
  private static final List<String> TYPES = List.of("INT", "STRING", "BIGINT", "DECIMAL(9,0)");

  private final StoredStates source = new StoredStates();

  @AfterEach
  void close() {
    source.close();
  }

  @Test
  void partialRowsOfThreeHundredColumns() throws IOException {
    readAndMergePartialRows(300);
  }

  @Test
  @Tag("long")
  void partialRowsOfAThousandColumns() throws IOException {
    readAndMergePartialRows(1000);
  }

  @Test
  @Tag("long")
  void aThousandColumnsWithoutAKey() throws IOException {
    long table = create("", 1000);
    String rest = valuesFrom(1, 1000);
    source.write(table, "I|1|" + rest, "I|1|" + rest, "I|2|" + rest, "D|1|" + rest);
    assertRowsBeforeAndAfterMerge(table, "1|" + rest, "2|" + rest);
  }

  private void readAndMergePartialRows(int width) throws IOException {
    long table = create("*", width);
    String rest = valuesFrom(1, width);
    source.write(table, "I|1|" + rest, "I|2|" + rest, "I|3|" + rest);
    source.publish();
    source.merge(table);
    String setsSecond = "U11" + "0".repeat(width - 2);
    String setsLast = "U1" + "0".repeat(width - 2) + "1";
    String unset = String.join("|", Collections.nCopies(width - 2, "\\N"));
    source.write(
        table,
        setsSecond + "|1|new",
        setsLast + "|1|" + unset + "|-7",
        "D|2",
        "I|4|" + rest,
        setsSecond + "|4|\\N",
        setsSecond + "|5|no row before it");
    assertRowsBeforeAndAfterMerge(
        table,
        "1|new|" + valuesFrom(2, width - 1) + "|-7",
        "3|" + rest,
        "4|\\N|" + valuesFrom(2, width));
  }

  private void assertRowsBeforeAndAfterMerge(long table, String... rows) throws IOException {
    source.publish();
    assertThat(source.rows(table)).containsExactlyInAnyOrder(rows);
    source.merge(table);
    source.publish();
    assertThat(TestHive.rows("SELECT * FROM " + source.mergedView(table)))
        .containsExactlyInAnyOrder(rows);
  }

  private long create(String keyMark, int width) {
    return source.create(
        Schemas.of(
            "wide",
            IntStream.range(0, width)
                .mapToObj(
                    i -> (i == 0 ? keyMark : "") + "x" + i + " " + TYPES.get(i % TYPES.size()))
                .toArray(String[]::new)));
  }

  private static String valuesFrom(int first, int end) {
    return IntStream.range(first, end).mapToObj(String::valueOf).collect(joining("|"));
  }
}
