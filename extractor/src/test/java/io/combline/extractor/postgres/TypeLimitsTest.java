package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.ColumnType;
import io.combline.core.model.SourceTypeLimits;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Vertica and Redshift size a text column by the source's declaration of its type. */
class TypeLimitsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          time without time zone | 17
          time with time zone    | 24
          time(3) with time zone | 24
          numeric(39,0)          | 67
          numeric(100,2)         | 102
          numeric(100,100)       | 103
          numeric(2,100)         | 103
          numeric(2,-100)        | 104
          numeric                | 0
          """)
  void aTextColumnHasRoomForTheLongestValue(String declared, long bytes) {
    assertThat(SourceTypeLimits.maxBytes(ColumnType.of(ColumnType.Kind.STRING), declared))
        .isEqualTo(bytes);
  }
}
