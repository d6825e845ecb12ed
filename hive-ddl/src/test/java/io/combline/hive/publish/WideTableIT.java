package io.combline.hive.publish;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.hive.Schemas;
import io.combline.hive.TestHive;
import io.combline.hive.session.HiveSession;
import io.combline.hive.session.HiveSettings;
import io.combline.sandbox.Cluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
  void partialRowsOfAThousandColumnsInOneGibibyte(@TempDir Path folder) throws IOException {
    try (Cluster small = Cluster.startWithHeap(folder, 1)) {
      source.settings = new HiveSettings(small.hiveUrl(), null, null);
      source.restartViews();
      readAndMergePartialRows(1000);
    }
  }

  @Test
  @Tag("long")
  void aThousandColumnsWithoutAKey() throws IOException {
    long table = create("", 1000);
    String rest = numbers(1, 1000);
    source.write(table, "I|1|" + rest, "I|1|" + rest, "I|2|" + rest, "D|1|" + rest);
    assertRowsBeforeAndAfterMerge(table, "1|" + rest, "2|" + rest);
  }

  private void readAndMergePartialRows(int width) throws IOException {
    long table = create("*", width);
    String rest = numbers(1, width);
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
        table, "1|new|" + numbers(2, width - 1) + "|-7", "3|" + rest, "4|\\N|" + numbers(2, width));
  }

  private void assertRowsBeforeAndAfterMerge(long table, String... rows) throws IOException {
    source.publish();
    assertThat(rowsOf(source.view(table))).containsExactlyInAnyOrder(rows);
    source.merge(table);
    source.publish();
    assertThat(rowsOf(source.mergedView(table))).containsExactlyInAnyOrder(rows);
  }

  private List<String> rowsOf(String view) {
    try (HiveSession session = HiveSession.open(source.settings)) {
      return TestHive.rows(session, "SELECT * FROM " + view);
    }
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

  private static String numbers(int first, int end) {
    return IntStream.range(first, end).mapToObj(String::valueOf).collect(joining("|"));
  }
}
