package io.combline.hive.ddlscan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.TableName;
import io.combline.hive.Schemas;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RenameRulesTest {
  private static final TableName ORDERS = new TableName("shop", "orders");

  @TempDir Path folder;

  @Test
  void mostSpecificRuleWins() throws IOException {
    RenameRules renames =
        read(
            """
            *,*,id,-,-,anywhere
            *,orders,id,-,-,by_table
            shop,*,id,-,-,by_schema
            shop,orders,id,-,-,exact
            shop,*,*,store,-,-
            *,orders,*,-,sales,-
            shop,items,*,stock,goods,-
            """);
    assertThat(renames.column(ORDERS, "id")).isEqualTo("exact");
    assertThat(renames.column(new TableName("shop", "items"), "id")).isEqualTo("by_schema");
    assertThat(renames.column(new TableName("crm", "orders"), "id")).isEqualTo("by_table");
    assertThat(renames.column(new TableName("crm", "leads"), "id")).isEqualTo("anywhere");
    assertThat(renames.column(ORDERS, "ID")).isEqualTo("ID");
    assertThat(renames.table(ORDERS)).hasToString("store.sales");
    assertThat(renames.table(new TableName("shop", "items"))).hasToString("stock.goods");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFshop,orders,id,-,-,no\r\n\r\n",
        "# old, then new\n  \nshop, orders, id, -, -, no # why, and more",
        "\"shop\",\"orders\",\"id\",\"-\",\"-\",\"no\"\r,,,,,\r",
        "shop,orders,id,-,-,no,,\n"
      })
  void readsFilesAsPeopleSaveThem(String text) throws IOException {
    assertThat(read(text).column(ORDERS, "id")).isEqualTo("no");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a;b;c;-;-;d   | six fields
          a,b,c,-,-,d,e | six fields
          a,b,c,,,d     | a field is empty
          a,-,c,-,-,d   | belongs among
          a,b,c,*,-,d   | belongs among
          a,b*,c,-,-,d  | a whole name
          a,b,c,-,-,-   | renames nothing
          a,b,c,a,b,c   | renames nothing
          *,*,*,a,-,-   | a new name to *
          a,b,c,-,x,y   | needs * as its column
          s,t,c,-,-,e   | line 1 has the same old names
          """)
  void refusesABadRule(String rule, String cause) {
    assertThatThrownBy(() -> read("s,t,c,-,-,d\n" + rule)).hasMessageContainingAll("line 2", cause);
  }

  @Test
  void refusesToGiveTwoColumnsOneName() throws IOException {
    Scan scan = new Scan("ddl-mysql-hive-0.10.vm", List.of(), Map.of(), read("*,*,a,-,-,b"));
    assertThatThrownBy(() -> Scans.render(scan, Schemas.of("t", "a INT", "b INT")))
        .hasMessageContaining("two would be named shop.t.b");
  }

  @Test
  void warnsOfARuleInAnotherCase() throws IOException {
    assertThat(
            read("shop,orders,id,-,-,a\nshop,Orders,*,-,b,-\ncrm,*,*,c,-,-")
                .nearMisses(List.of(Schemas.of("orders", "id INT"))))
        .singleElement()
        .asString()
        .contains("line 2");
  }

  @Test
  void refusesAnotherEncoding() throws IOException {
    Path file = Files.writeString(folder.resolve("r.csv"), "a,b,c,-,-,d", StandardCharsets.UTF_16);
    assertThatThrownBy(() -> RenameRules.read(file)).hasMessageContaining("Save it as UTF-8");
  }

  private RenameRules read(String text) throws IOException {
    return RenameRules.read(Files.writeString(folder.resolve("rename.csv"), text));
  }
}
