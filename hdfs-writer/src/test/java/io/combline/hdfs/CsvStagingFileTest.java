package io.combline.hdfs;

import static io.combline.hdfs.Examples.insert;
import static io.combline.hdfs.Examples.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.LineStatistics;
import io.combline.core.model.SchemaVersion;
import io.combline.core.spi.RowSink;
import io.combline.hdfs.staging.CsvBlock;
import io.combline.hdfs.staging.CsvStagingFile;
import io.combline.hdfs.staging.StagingReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CsvStagingFileTest {
  private static final SchemaVersion WORDS = Examples.version(Kind.STRING);

  private final CsvBlock block = new CsvBlock(6);

  @AfterEach
  void close() {
    block.close();
  }

  @Test
  void writesEveryNumberAndTextAsJavaWould() throws IOException {
    Random random = new Random(1);
    SchemaVersion version = Examples.version(Kind.BIGINT, Kind.STRING);
    List<Long> numbers = new ArrayList<>(List.of(Long.MIN_VALUE, Long.MAX_VALUE));
    for (long power = 1; power > 0 && numbers.size() < 78; power *= 10) {
      numbers.addAll(List.of(power, power - 1, -power, 1 - power));
    }
    LongStream.range(0, 10_000)
        .forEach(n -> numbers.addAll(List.of(n * 10_001, random.nextLong() >> random.nextInt(64))));
    List<String> expected = new ArrayList<>();
    try (CsvBlock block = new CsvBlock(0)) {
      CsvStagingFile file = block.file(1, version);
      for (long number : numbers) {
        String before = "a".repeat(random.nextInt(20));
        String after = "é".repeat(random.nextInt(10));
        int kind = random.nextInt(3);
        Examples.insert(
            file, version, "" + number, before + List.of("", "\n", "\\").get(kind) + after);
        expected.add(
            "I|1|"
                + (expected.size() + 1)
                + "|"
                + number
                + "|"
                + before
                + List.of("", "\\n", "\\\\").get(kind)
                + after);
      }
      assertThat(Examples.text(file).lines().toList()).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "BIGINT, -9223372036854775808",
    "BIGINT, 9223372036854775807",
    "BIGINT, 1000000000000000000",
    "BIGINT, 999999999999999999",
    "INT, 0",
    "BOOLEAN, true",
    "DECIMAL, -0.50",
    "FLOAT, 3.4028235E38",
    "DOUBLE, 4.9E-324",
    "DATE, 0001-01-01",
    "TIMESTAMP, 1582-10-10 00:00:00",
    "TIMESTAMP, 9999-12-31 23:59:59.000001",
    "BINARY, AAEC/w=="
  })
  void spellsValuesAsHiveReadsThem(Kind kind, String value) throws IOException {
    SchemaVersion version = Examples.version(kind);
    CsvStagingFile file = block.file(1, version);
    insert(file, version, value);
    assertThat(text(file)).isEqualTo("I|7|1|" + value + "\n");
  }

  @Test
  void escapesAnyTextAtAnyOffset() throws IOException {
    Random random = new Random(1);
    String alphabet = "\\\1\n\r\0\tNaaaaaaaaaaaaaaaé語]";
    CsvStagingFile file = block.file(1, WORDS);
    StringBuilder expected = new StringBuilder();
    for (int line = 1; line <= 2000; line++) {
      StringBuilder value = new StringBuilder();
      for (int left = random.nextInt(line % 200 == 0 ? 200_000 : 40); left > 0; left--) {
        value.append(alphabet.charAt(random.nextInt(alphabet.length())));
      }
      insert(file, WORDS, value.toString());
      String escaped =
          value
              .toString()
              .replace("\\", "\\\\")
              .replace("\n", "\\n")
              .replace("\r", "\\r")
              .replace("\1", "\\|");
      expected.append("I|7|" + line + "|" + escaped + "\n");
    }
    assertThat(text(file)).isEqualTo(expected.toString());
  }

  @Test
  void writesLongBytesAsOneBase64Text() throws IOException {
    byte[] bytes = new byte[100_001];
    new Random(2).nextBytes(bytes);
    SchemaVersion version = Examples.version(Kind.BINARY);
    String encoded = Base64.getEncoder().encodeToString(bytes);
    insert(block.file(1, version), version, encoded);
    assertThat(text(block.file(1, version))).isEqualTo("I|7|1|" + encoded + "\n");
  }

  @Test
  void appendsTheTextOfDatesThatHiveCannotHold() throws IOException {
    SchemaVersion version = Examples.version(Kind.DATE, Kind.INT, Kind.TIMESTAMP);
    CsvStagingFile file = block.file(1, version);
    insert(file, version, "2020-01-01", "1", "2014-08-00 06:07:08");
    insert(file, version, null, "2", null);
    assertThat(text(file))
        .isEqualTo("I|7|1|2020-01-01|1|\\N|\\N|2014-08-00 06:07:08\nI|7|2|\\N|2|\\N\n");
    assertThat(file.rawColumns()).containsExactly(3);
  }

  @ParameterizedTest
  @CsvSource({
    "BIGINT, 7 -3 5, -3",
    "DECIMAL, 7.99 12.00, 7",
    "DECIMAL, 7.99 -0.01, -9223372036854775808",
    "DECIMAL, 18446744073709551615, 9223372036854775800",
    "STRING, 7, -9223372036854775808"
  })
  void noKeyIsBelowTheLowest(Kind kind, String keys, long lowest) {
    SchemaVersion version = Examples.version(kind, Kind.INT);
    CsvStagingFile file = block.file(1, version);
    for (String key : keys.split(" ")) {
      insert(file, version, key, "-99");
    }
    assertThat(file.statistics()).isEqualTo(new LineStatistics(false, true, lowest));
  }

  @Test
  void marksTheColumnsThatAPartialRowSets() throws IOException {
    CsvStagingFile file = block.file(1, Examples.version(Kind.INT, Kind.INT, Kind.INT));
    file.beginUpdate(new boolean[] {true, false, true});
    file.integer(5);
    file.nullValue();
    file.nullValue();
    file.endRow();
    assertThat(text(file)).isEqualTo("U101|7|1|5|\\N|\\N\n");
    assertThat(file.statistics()).isEqualTo(new LineStatistics(true, false, 5));
    block.rollback();
    assertThat(file.statistics().partial()).isFalse();
  }

  @Test
  void readsBackWhatItWrote() throws IOException {
    SchemaVersion version = Examples.version(Kind.DATE, Kind.STRING, Kind.BINARY, Kind.TIMESTAMP);
    CsvStagingFile file = block.file(1, version);
    insert(file, version, null, "\\N\1\r\n\\", "AAE=", "0000-00-00 00:00:00");
    insert(file, version, "2020-02-29", "", null, "2020-02-29 01:02:03.000004");
    file.beginUpdate(new boolean[] {true, false, false, true});
    List.of(1, 2, 3, 4).forEach(column -> file.nullValue());
    file.endRow();

    CsvStagingFile again = block.file(2, version);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    file.writeTo(bytes);
    StagingReader.read(
        new ByteArrayInputStream(bytes.toByteArray()),
        version.schema(),
        row -> StagingReader.push(row, version.schema(), again));
    assertThat(text(again)).isEqualTo(text(file));
  }

  @Test
  void onlyTransactionsWithRowsTakeASeqno() throws IOException {
    CsvStagingFile file = block.file(1, WORDS);
    insert(file, WORDS, "first");
    block.endTransaction();
    insert(file, WORDS, "undone");
    block.rollback();
    block.endTransaction();
    insert(file, WORDS, "second");
    block.endTransaction();
    assertThat(text(file)).isEqualTo("I|7|1|first\nI|8|2|second\n");
    assertThat(block.seqno()).isEqualTo(8);
  }

  @Test
  void rollsBackToASavepointAfterSpilling() throws IOException {
    CsvStagingFile early = block.file(1, WORDS);
    CsvStagingFile late = block.file(2, WORDS);
    String large = "x".repeat(100 << 20);
    insert(early, WORDS, large);
    int savepoint = block.savepoint();
    insert(early, WORDS, large);
    insert(late, WORDS, "undone");
    block.rollbackTo(savepoint);
    insert(early, WORDS, "kept");
    block.endTransaction();
    assertThat(text(early).equals("I|7|1|" + large + "\nI|7|2|kept\n")).isTrue();
    assertThat(block.files()).containsExactly(early);
  }

  @Test
  void aVersionNumberThatARolledBackTransactionUsedMayGetOtherColumns() {
    try (CsvBlock block = new CsvBlock(0)) {
      RowSink aborted = block.file(1, Examples.version(Kind.BOOLEAN));
      aborted.beginInsert();
      aborted.integer(1);
      aborted.endRow();
      block.rollback();
      block.endTransaction();

      CsvStagingFile file = block.file(1, Examples.version(Kind.INT));
      file.beginInsert();
      file.integer(5);
      file.endRow();
      List<String> values = new ArrayList<>();
      file.forEachLine(line -> values.add(line.values()[0]));
      assertThat(values).containsExactly("5");
    }
  }
}
