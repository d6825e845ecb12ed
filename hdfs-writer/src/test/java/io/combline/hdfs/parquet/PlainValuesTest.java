package io.combline.hdfs.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainValuesTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aHugeValueLiesBetweenShortBounds(boolean isText) {
    PlainValues values =
        new PlainValues(
            Types.optional(PrimitiveTypeName.BINARY)
                .as(isText ? LogicalTypeAnnotation.stringType() : null)
                .named("body"));
    byte[] huge = "語".repeat(100_000).getBytes(UTF_8);
    values.addBinary(huge, 0, huge.length);

    Statistics<?> bounds = values.statistics();

    assertThat(bounds.getMinBytes()).hasSizeLessThan(5000);
    assertThat(bounds.getMaxBytes()).hasSizeLessThan(5000);
    assertThat(Arrays.compareUnsigned(bounds.getMinBytes(), huge)).isNegative();
    assertThat(Arrays.compareUnsigned(bounds.getMaxBytes(), huge)).isPositive();
  }
}
