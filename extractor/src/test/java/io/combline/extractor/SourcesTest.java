package io.combline.extractor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.ComblineException;
import io.combline.core.model.Password;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.spi.Source;
import io.combline.extractor.mysql.server.ServerUrl;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourcesTest {
  private static Source open(String url) {
    return Sources.open(
        new SourceSettings("main", url, "u", "", TableFilter.of(List.of(), List.of("*.tmp_*"))));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:db2://db1:50000/shop:password=hunter2;",
        "mysql://u:hunter2@db1/",
        "jdbc:mysql://db1:99999/?password=hunter2",
        "jdbc:mysql://db1,/?password=hunter2",
        "jdbc:mysql://db1,db2:0/?password=hunter2",
        "jdbc:mysql://address=(port=1)/?password=hunter2",
        "jdbc:mysql://address=(host=db1)(sslMode=REQUIRED)(password=hunter2)/",
        "jdbc:mysql://db1/shop;password=hunter2",
        "jdbc:mysql://db1/?password=hunter2&sslMode=sometimes",
        "jdbc:mysql:///shop?password=hunter2"
      })
  void aBadUrlIsRefusedWithoutBeingRepeated(String url) {
    assertThatThrownBy(() -> open(url))
        .isInstanceOfSatisfying(
            ComblineException.class,
            e -> assertThat(e.fault()).isEqualTo(ComblineException.Fault.USER))
        .hasMessageContaining("Write it like")
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:mysql://db1/shop, shop, orders, true",
    "jdbc:mysql://db1/shop, shop, tmp_1, false",
    "jdbc:mysql://db1/shop, other, orders, false",
    "jdbc:mariadb://[::1]:3307/my%20shop?useSsl=true, my shop, orders, true",
    "jdbc:mysql://db1?user=me@example.org, other, orders, true",
    "jdbc:mysql://db1:3306?password=a@b, mysql, user, false"
  })
  void theUrlsDatabaseIsTheDefaultFilter(
      String url, String schema, String table, boolean selected) {
    assertThat(open(url).selects(new TableName(schema, table))).isEqualTo(selected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "jdbc:mysql://db1,db2:3307/shop | db1:3306,db2:3307",
        "jdbc:mysql://u:p@db1, db2, db1/shop | db1:3306,db2:3306",
        "jdbc:mysql:replication://db1:1,[::1]:2/shop?sslMode=REQUIRED | db1:1,[::1]:2",
        "jdbc:mysql:loadbalance://db1,db2/shop | db1:3306,db2:3306",
        "jdbc:mariadb:sequential://db1,db2/shop | db1:3306,db2:3306",
        "jdbc:mariadb:aurora://db1/shop | db1:3306",
        "jdbc:mariadb://address=(host=db1)(type=primary),address=(port=7)(host=::1)/shop | db1:3306,[::1]:7"
      })
  void aUrlMayHaveSeveralHosts(String url, String addresses) {
    assertThat(ServerUrl.parse("main", url)).hasToString(addresses);
    assertThat(open(url).selects(new TableName("other", "t"))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:mysql://db1:3307?password=a@b, db1:3307, a@b",
    "jdbc:mysql://u:p%40ss@db1/shop, db1:3306, p@ss"
  })
  void aPasswordMayBeInTheUrl(String url, String address, String password) {
    ServerUrl parsed = ServerUrl.parse("main", url);
    assertThat(parsed).hasToString(address);
    assertThat(parsed.options()).containsEntry("password", password);
  }

  @Test
  void oraclesTablesNeedTheAddOn() {
    assertThatThrownBy(() -> open("jdbc:oracle:thin:u/hunter2@db1"))
        .hasMessageContainingAll("needs the Oracle add-on", "copy bridge/target/addon to")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void oraclesSnapshotsNeedOnlyTheirDriver() {
    SourceSettings settings =
        new SourceSettings(
            "erp",
            "jdbc:oracle:thin:@db1",
            "u",
            Password.NONE,
            TableFilter.ALL,
            List.of(),
            List.of(),
            true,
            List.of(Path.of("ojdbc11.jar")));
    assertThatThrownBy(() -> Sources.open(settings))
        .hasMessageContaining("there is no file ojdbc11.jar");
  }
}
