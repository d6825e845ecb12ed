package io.combline.changes;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.cascade.HashedValue;
import io.combline.core.model.BinaryValue;
import io.combline.core.model.RawValue;
import io.combline.core.spi.ValueCodec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import org.junit.jupiter.api.Test;

class ValueCodecTest {
  @Test
  void eachValueComesBackWithItsClass() throws IOException {
    Object[] row = {
      null,
      true,
      Integer.MIN_VALUE,
      1L,
      -0.0f,
      Double.NaN,
      new BigDecimal("-1.500"),
      LocalDate.of(1, 1, 1),
      LocalDateTime.of(1969, 12, 31, 23, 59, 59, 999_999_000),
      "",
      "🐝".repeat(20_000),
      new BinaryValue(new byte[] {0, -1}),
      new RawValue("0000-00-00"),
      new HashedValue("ab")
    };
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    ValueCodec.write(row, new DataOutputStream(bytes));

    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
    assertThat(ValueCodec.read(row.length, in)).containsExactly(row);
    assertThat(in.available()).isZero();
  }
}
