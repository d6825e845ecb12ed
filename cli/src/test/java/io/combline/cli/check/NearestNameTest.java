package io.combline.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.TableName;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NearestNameTest {
  private static final List<TableName> TABLES =
      List.of(
          new TableName("audit", "orders"),
          new TableName("shop", "Users"),
          new TableName("shop", "log"),
          new TableName("shop", "order_lines_of_2024"),
          new TableName("shop", "orders"),
          new TableName("shop", "payments_archive"),
          new TableName("show", "log"));

  @ParameterizedTest
  @CsvSource({
    "shop.ordrs, shop.orders",
    "shop.users, shop.Users",
    "SHOP.ORDERS, shop.orders",
    "audti.*, audit.orders",
    "shpo.log, shop.log",
    "shop.order_lnies*, shop.order_lines_of_2024",
    "*.*_archvie, shop.payments_archive",
    "shop.*linse*, shop.order_lines_of_2024"
  })
  void isTheTableThatNeedsTheFewestEdits(String pattern, String nearest) {
    assertThat(NearestName.to(pattern, TABLES).orElseThrow()).hasToString(nearest);
  }
}
