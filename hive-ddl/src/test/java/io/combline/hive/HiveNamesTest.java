package io.combline.hive;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.Alias;
import io.combline.core.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HiveNamesTest {
  @ParameterizedTest
  @CsvSource({
    "Orders, orders, orders",
    "order items, order_items, order_items",
    "a.b`c, a_b_c, a_b_c",
    "${x}, __x_, __x_",
    "Größe, gru00f6u00dfe, größe",
    "2020, 2020, 2020"
  })
  void replacesWhatHiveCannotTake(String name, String asTable, String asColumn) {
    Alias alias = HiveNames.assign("main", new TableName("shop", name), List.of(name), List.of());
    assertThat(alias.table()).isEqualTo(asTable);
    assertThat(alias.columns().get(name)).isEqualTo(asColumn);
  }

  @Test
  void tablesThatDifferOnlyInCaseGetTwoNames() {
    States source = new States("main");
    long lower = source.create(Schemas.of("orders", "id INT"));
    long upper = source.create(Schemas.of("Orders", "id INT"));
    assertThat(source.view(lower)).isEqualTo("main_shop.orders");
    assertThat(source.view(upper)).matches("main_shop\\.orders_[0-9a-f]{6}");
  }

  @Test
  void droppedTablesGetADatabaseThatNoNewNameTakes() {
    Alias live = HiveNames.assign("main", new TableName("shop", "t"), List.of("id"), List.of());
    Alias first = HiveNames.dropped(live, Set.of());
    assertThat(first).isEqualTo(new Alias("main_shop__dropped", "t", live.columns()));
    assertThat(HiveNames.qualified(HiveNames.dropped(live, Set.of("main_shop__dropped.t"))))
        .matches("main_shop__dropped\\.t_[0-9a-f]{6}");
    assertThat(HiveNames.dropped(new Alias("d".repeat(120), "t", Map.of()), Set.of()).database())
        .hasSizeLessThanOrEqualTo(128)
        .endsWith("__dropped");

    assertThat(HiveNames.tableName("t__dropped", Set.of())).isEqualTo("t__dropped");
    TableName alike = new TableName("shop__dropped", "t");
    assertThat(HiveNames.assign("main", alike, List.of(), List.of()).database())
        .matches("main_shop__dropped_[0-9a-f]{6}");
    assertThat(HiveNames.standsFor("main", first, alike)).as("a name of an older release").isTrue();
  }

  @Test
  void longNamesAreCutAndStayApart() {
    String first = HiveNames.tableName("語".repeat(63) + "a", Set.of());
    String second = HiveNames.tableName("語".repeat(63) + "b", Set.of());
    assertThat(first).hasSize(120).isNotEqualTo(second);
  }

  @Test
  void columnsKeepTheirNamesAndAvoidHivesOwn() {
    Alias before = HiveNames.assign("main", new TableName("s", "t"), List.of("a b"), List.of());
    Alias after = HiveNames.withColumns(before, List.of("a_b", "a b", "row__id", "x__raw"));
    assertThat(after.columns().get("a b")).isEqualTo("a_b");
    assertThat(after.columns().values())
        .doesNotHaveDuplicates()
        .doesNotContain("row__id", "x__raw");
  }
}
