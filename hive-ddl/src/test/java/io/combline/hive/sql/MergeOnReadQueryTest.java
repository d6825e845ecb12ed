package io.combline.hive.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.hive.Schemas;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergeOnReadQueryTest {
  private final MergeOnReadQuery query =
      new MergeOnReadQuery(
          StoredField.all(
              Schemas.of("items", "*id INT", "name STRING", "price INT"), column -> false),
          List.of(1),
          true,
          List.of(),
          List.of(),
          List.of());

  /** Hive evaluates these patterns with Java's regular expressions too. */
  @ParameterizedTest
  @CsvSource({
    "I111, 0, 0, 0",
    "U110U101I111, 0, 0, 1",
    "U100U110I111, 0, 1, 2",
    "U101U100, 0, , 0",
    "D000, , , "
  })
  void patternFindsTheNewestLineThatSetsEachField(
      String masks, Integer id, Integer name, Integer price) {
    assertThat(query.slots().stream().map(slot -> lineWithValue(masks, slot.unsetMasks())))
        .containsExactly(id, name, price);
  }

  @Test
  void fieldsOfOneTypeShareAnArray() {
    assertThat(query.arrays().stream().map(array -> array.name() + ": " + array.fieldNames()))
        .containsExactly("v1: c1, c3", "v2: c2");
    assertThat(query.slots().stream().map(slot -> slot.array() + "[" + slot.index() + "]"))
        .containsExactly("v1[0]", "v2[0]", "v1[1]");
  }

  private Integer lineWithValue(String masks, String unsetMasks) {
    Matcher found = Pattern.compile(unsetMasks + ".").matcher(masks);
    return found.find() ? found.end() / query.maskLength() : null;
  }
}
