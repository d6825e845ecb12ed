package io.combline.warehouse.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.RawValue;
import io.combline.warehouse.model.TargetNames;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NamesAndValuesTest {
  @Test
  void namesFitAndStayApart() {
    String stem = "é".repeat(40);
    assertThat(
            Stream.of(stem + "a", stem + "b", "combline_conflicts", "combline_work_1")
                .map(TargetNames::tableName))
        .doesNotHaveDuplicates()
        .allMatch(
            name ->
                name.getBytes(StandardCharsets.UTF_8).length <= 63
                    && !TargetNames.isReserved(name));
    assertThat(new PostgresDialect().schemaName("pg_public")).isEqualTo("_pg_public");
    assertThat(new PostgresDialect().schemaName("gp_shop")).isEqualTo("gp_shop");
    assertThat(new GreenplumDialect().schemaName("gp_shop")).isEqualTo("_gp_shop");
    assertThat(new GreenplumDialect().columnName("xmin")).matches("xmin_\\w{6}");
    assertThat(new VerticaDialect().columnName("xmin")).isEqualTo("xmin");
    assertThat(new VerticaDialect().columnName("epoch")).matches("epoch_\\w{6}");
  }

  @Test
  void aNameIsCutBetweenCharacters() {
    assertThat(new PostgresDialect().rawColumnName("a" + "𠀀".repeat(15)))
        .matches("a" + "𠀀".repeat(13) + "_[0-9a-f]{6}");
  }

  @Test
  void eachWarehouseRefusesItsOwnValues() {
    assertThat(refusing(new RawValue("0000-00-00")))
        .containsExactly("postgresql", "greenplum", "vertica", "singlestore", "mariadb");
    assertThat(refusing("a\0b")).containsExactly("postgresql", "greenplum");
    for (Object odd : List.of(Double.NaN, Float.NEGATIVE_INFINITY, -0.0, -0.0f)) {
      assertThat(refusing(odd)).containsExactly("vertica", "singlestore", "mariadb");
    }
    assertThat(refusing(Long.MIN_VALUE)).containsExactly("vertica");
    assertThat(refusing(LocalDate.of(999, 12, 31))).containsExactly("singlestore");
    assertThat(refusing(LocalDateTime.of(999, 12, 31, 23, 59))).containsExactly("singlestore");
    for (Object usual : List.of(0.0, 0.0f, Long.MIN_VALUE + 1, LocalDate.of(1000, 1, 1), "NaN")) {
      assertThat(refusing(usual)).isEmpty();
    }
  }

  private static List<String> refusing(Object value) {
    return Stream.of("postgresql", "greenplum", "vertica", "singlestore", "mariadb")
        .filter(name -> !WarehouseDialects.named(name).holds(value))
        .toList();
  }
}
