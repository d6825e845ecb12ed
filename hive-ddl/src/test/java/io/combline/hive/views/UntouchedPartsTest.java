package io.combline.hive.views;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.LineStatistics;
import io.combline.core.model.Part;
import io.combline.core.model.TableFileSet;
import io.combline.hive.Schemas;
import io.combline.hive.States;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UntouchedPartsTest {
  @ParameterizedTest
  @CsvSource({"500, 8", "90, 8", "89, 7", "80, 7", "79, 5", "59, 1", "20, 1", "19, 0", "-1, 0"})
  void theyLieBelowEveryStagedKey(long lowestStaged, int count) {
    UntouchedParts untouched = UntouchedParts.of(nineParts("*id INT #1", lowestStaged));
    assertThat(untouched.parts()).hasSize(count);
    assertThat(untouched.lowestKey()).isLessThanOrEqualTo(lowestStaged);
    for (Part part : untouched.parts()) {
      assertThat(Long.parseLong(part.highest().get(0))).isLessThan(untouched.lowestKey());
    }
  }

  @Test
  void aTextKeyHasNone() {
    assertThat(UntouchedParts.of(nineParts("*id STRING #1", 500)).parts()).isEmpty();
  }

  private static TableFileSet nineParts(String key, long lowestStaged) {
    States source = new States("main");
    long id = source.create(Schemas.of("t", key));
    source.stage(id, new LineStatistics(false, false, lowestStaged));
    return source.fileSet(id).withParts(States.partsOfTenKeys(9));
  }
}
