package io.combline.extractor.mysql.event;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableMapTest {
  /** The byte of signs is what each version wrote for (y YEAR, a INT, n INT UNSIGNED). */
  @ParameterizedTest
  @CsvSource({"8.0.21, 40", "8.0.22, a0"})
  void onlyLaterVersionsGiveYearASign(String version, String signs) {
    Bytes body = new Bytes(HexFormat.of().parseHex("030d0303" + "0007" + "0101" + signs));

    assertThat(TableMap.parse(body, version).orElseThrow().columns().subList(1, 3))
        .map(LoggedColumn::unsigned)
        .containsExactly(false, true);
  }
}
