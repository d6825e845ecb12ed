package io.combline.core.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NameRuleTest {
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
    PublishedName publishedName =
        NameRule.assign("main", new TableName("shop", name), List.of(name), new NameClaims());
    assertThat(publishedName.table()).isEqualTo(asTable);
    assertThat(publishedName.columns().get(name)).isEqualTo(asColumn);
  }

  @Test
  void tablesThatDifferOnlyInCaseGetTwoNames() {
    TableName first = new TableName("shop", "orders");
    NameClaims claims = new NameClaims();
    PublishedName lower = NameRule.assign("main", first, List.of("id"), claims);
    claims.add(new NameClaims.Claim(1, first, lower));
    PublishedName upper =
        NameRule.assign("main", new TableName("shop", "Orders"), List.of("id"), claims);
    assertThat(qualified(lower)).isEqualTo("main_shop.orders");
    assertThat(qualified(upper)).matches("main_shop\\.orders_[0-9a-f]{6}");
  }

  @Test
  void droppedTablesGetADatabaseThatNoNewNameTakes() {
    PublishedName live =
        NameRule.assign("main", new TableName("shop", "t"), List.of("id"), new NameClaims());
    PublishedName first = NameRule.dropped(live, Set.of()::contains);
    assertThat(first).isEqualTo(new PublishedName("main_shop__dropped", "t", live.columns()));
    assertThat(qualified(NameRule.dropped(live, Set.of("main_shop__dropped.t")::contains)))
        .matches("main_shop__dropped\\.t_[0-9a-f]{6}");
    assertThat(
            NameRule.dropped(new PublishedName("d".repeat(120), "t", Map.of()), Set.of()::contains)
                .database())
        .hasSizeLessThanOrEqualTo(128)
        .endsWith("__dropped");

    assertThat(NameRule.tableName("t__dropped", Set.of())).isEqualTo("t__dropped");
    TableName alike = new TableName("shop__dropped", "t");
    assertThat(NameRule.assign("main", alike, List.of(), new NameClaims()).database())
        .matches("main_shop__dropped_[0-9a-f]{6}");
    assertThat(NameRule.standsFor("main", first, alike)).as("a name of an older release").isTrue();
  }

  @Test
  void aNewTableLeavesTheSuffixOfChangesFreeButAnOldOneKeepsIt() {
    TableName name = new TableName("shop", "orders__changes");
    PublishedName given = NameRule.assign("main", name, List.of(), new NameClaims());
    PublishedName old = new PublishedName("main_shop", "orders__changes", Map.of());

    assertThat(given.table()).matches("orders__changes_[0-9a-f]{6}");
    assertThat(NameRule.standsFor("main", given, name)).isTrue();
    assertThat(NameRule.standsFor("main", old, name)).isTrue();
    assertThat(NameRule.standsFor("main", old, new TableName("shop", "other"))).isFalse();
  }

  @Test
  void longNamesAreCutAndStayApart() {
    String first = NameRule.tableName("語".repeat(63) + "a", Set.of());
    String second = NameRule.tableName("語".repeat(63) + "b", Set.of());
    assertThat(first).hasSize(120).isNotEqualTo(second);
  }

  @Test
  void columnsKeepTheirNamesAndAvoidHivesOwn() {
    PublishedName before =
        NameRule.assign("main", new TableName("s", "t"), List.of("a b"), new NameClaims());
    PublishedName after = NameRule.withColumns(before, List.of("a_b", "a b", "row__id", "x__raw"));
    assertThat(after.columns().get("a b")).isEqualTo("a_b");
    assertThat(after.columns().values())
        .doesNotHaveDuplicates()
        .doesNotContain("row__id", "x__raw");
  }

  private static String qualified(PublishedName name) {
    return name.database() + "." + name.table();
  }
}
