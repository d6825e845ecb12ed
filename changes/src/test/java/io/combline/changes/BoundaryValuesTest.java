package io.combline.changes;

import static io.combline.changes.TestTable.column;
import static io.combline.changes.TestTable.schema;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.RawValue;
import io.combline.core.model.TypedValues;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class BoundaryValuesTest extends StorageFixture {
  private static final String NINES = "9".repeat(38);

  static Stream<Arguments> values() {
    return Stream.of(
        value(Kind.BOOLEAN, "true", true),
        value(Kind.BOOLEAN, "false", false),
        value(Kind.TINYINT, "-128", -128),
        value(Kind.SMALLINT, "32767", 32767),
        value(Kind.INT, "-2147483648", Integer.MIN_VALUE),
        value(Kind.INT, "2147483647", Integer.MAX_VALUE),
        value(Kind.BIGINT, "-9223372036854775808", Long.MIN_VALUE),
        value(Kind.BIGINT, "9223372036854775807", Long.MAX_VALUE),
        decimal(38, 0, NINES, new BigDecimal(NINES)),
        decimal(38, 38, "-0." + NINES, new BigDecimal("-0." + NINES)),
        decimal(12, 10, "0.0000000000", BigDecimal.valueOf(0, 10)),
        decimal(3, 2, "-1.28", BigDecimal.valueOf(-128, 2)),
        decimal(3, 2, "NaN", new RawValue("NaN")),
        value(Kind.FLOAT, "1.4E-45", Float.MIN_VALUE),
        value(Kind.FLOAT, "3.4028235E38", Float.MAX_VALUE),
        value(Kind.FLOAT, "-0.0", -0f),
        value(Kind.FLOAT, "NaN", Float.NaN),
        value(Kind.DOUBLE, "4.9E-324", Double.MIN_VALUE),
        value(Kind.DOUBLE, "-1.7976931348623157E308", -Double.MAX_VALUE),
        value(Kind.DOUBLE, "-Infinity", Double.NEGATIVE_INFINITY),
        value(Kind.DATE, "0001-01-01", LocalDate.of(1, 1, 1)),
        value(Kind.DATE, "1582-10-10", LocalDate.of(1582, 10, 10)),
        value(Kind.DATE, "9999-12-31", LocalDate.of(9999, 12, 31)),
        raw(Kind.DATE, "0000-00-00"),
        raw(Kind.DATE, "0000-01-01"),
        raw(Kind.DATE, "2023-02-29"),
        raw(Kind.DATE, "0044-03-15 BC"),
        raw(Kind.DATE, "10000-01-01"),
        time("0001-01-01 00:00:00", "0001-01-01T00:00"),
        time("1969-12-31 23:59:59.000001", "1969-12-31T23:59:59.000001"),
        time("2020-02-29 02:30:00.500000", "2020-02-29T02:30:00.5"),
        time("9999-12-31 23:59:59.999999", "9999-12-31T23:59:59.999999"),
        raw(Kind.TIMESTAMP, "2014-08-00 06:07:08"),
        raw(Kind.TIMESTAMP, "-infinity"),
        text(""),
        text("\\N"),
        text("\0\1\n\r\t\\"),
        text("é語😀"),
        text("é\\".repeat(50_000)),
        value(Kind.BINARY, "", new BinaryValue(new byte[0])),
        value(Kind.BINARY, "AAEK/w==", new BinaryValue(new byte[] {0, 1, '\n', -1})),
        value(Kind.BINARY, "A".repeat(100_000), new BinaryValue(new byte[75_000])));
  }

  private static Arguments value(Kind kind, String text, Object value) {
    return Arguments.of(ColumnType.of(kind), text, value);
  }

  private static Arguments decimal(int precision, int scale, String text, Object value) {
    return Arguments.of(ColumnType.decimalOrNaN(precision, scale), text, value);
  }

  private static Arguments raw(Kind kind, String text) {
    return value(kind, text, new RawValue(text));
  }

  private static Arguments time(String text, String iso) {
    return value(Kind.TIMESTAMP, text, LocalDateTime.parse(iso));
  }

  private static Arguments text(String text) {
    return value(Kind.STRING, text, text);
  }

  /** The value is a key, an ordinary value and the fill of an added column, beside a NULL. */
  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("values")
  void comesBackFromParquetStagingATemporaryFileAndAMerge(
      ColumnType type, String text, Object value) {
    TestTable table =
        new TestTable(
            folder,
            schema(
                List.of(column(1, type, null), column(2, Kind.INT), column(3, type, null)), 1, 2));
    table.addPart(List.of(Arrays.asList(text, 1, null), List.of(text, 2, text)));
    table.insert(Arrays.asList(text, 3, null));
    table.insert(List.of(text, 4, text));
    table.alter(Stream.concat(table.columns().stream(), Stream.of(column(4, type, text))).toList());
    table.commit();

    List<List<Object>> rows = new ArrayList<>();
    table.stored().readRows(1, row -> rows.add(Arrays.asList(row.values())));
    assertThat(rows)
        .containsExactlyInAnyOrder(
            Arrays.asList(value, 1, null, value),
            List.of(value, 2, value, value),
            Arrays.asList(value, 3, null, value),
            List.of(value, 4, value, value));
    Set<RowKey> keys = Set.of(RowKey.of(value, 2), RowKey.of(value, 3));
    assertThat(table.stored().rowsByKey(keys)).containsOnlyKeys(keys);
    assertThat(TypedValues.text(value)).isEqualTo(text);
    new StoredMergeCheck(folder).require(table.mergePlan(), List.of(table.writePart(rows)));
    table.mergeInJava(1);
    assertThat(table.base()).containsExactlyInAnyOrderElementsOf(rows);
  }

  /** A snapshot has such text for a local time of the hour that repeats in autumn. */
  @Test
  void rawTextThatLooksLikeATimeStaysRaw() {
    RawValue local = new RawValue("2024-10-27 02:30:00");
    TestTable table =
        new TestTable(folder, schema(List.of(column(1, Kind.INT), column(2, Kind.TIMESTAMP)), 1));
    table.addPart(List.of(List.of(1, local)));
    table.insert(List.of(2, local));
    table.commit();

    List<Object> times = new ArrayList<>();
    table.stored().readRows(1, row -> times.add(row.values()[1]));
    assertThat(times).containsExactly(local, local);
    table.mergeInJava(1 << 20);
    assertThat(table.base()).containsExactly(List.of(1, local), List.of(2, local));
  }

  /** Otherwise the check of a merge would accept a key that Hive's views no longer match. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "2020-01-02",
        "2020-01-02T03:04:05",
        "2020-01-02 03:04:05.0",
        "2020-01-02 03:04:05.5",
        "2020-01-02 03:04:05.000000"
      })
  void keepsAnotherSpellingOfATimeApart(String text) {
    assertThat(TypedValues.parse(ColumnType.of(Kind.TIMESTAMP), text))
        .isEqualTo(new RawValue(text));
  }
}
