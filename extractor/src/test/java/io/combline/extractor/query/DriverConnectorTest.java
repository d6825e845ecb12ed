package io.combline.extractor.query;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DriverConnectorTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:oracle:thin:u/hunter;2@erp1:1521/prod | jdbc:oracle:thin:@erp1:1521/prod
          jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(PORT=1)(HOST=h))(CONNECT_DATA=(SID=x))) | jdbc:oracle:thin:@;HOST=h;PORT=1;SID=x
          jdbc:sqlserver://h:1433;password=hunter2;databaseName=shop;encrypt=true | jdbc:sqlserver://h:1433;databaseName=shop
          jdbc:db2://h:5/shop:user=u;password=hunter2; | jdbc:db2://h:5/shop
          jdbc:teradata://h/DATABASE=shop,PASSWORD=hunter2 | jdbc:teradata://h;DATABASE=shop
          jdbc:snowflake://h/?password=hunter2&db=shop | jdbc:snowflake://h/;db=shop
          jdbc:vertica://u:hunter2@h:5433/shop?loglevel=2 | jdbc:vertica://h:5433/shop
          """)
  void aUrlIsKnownByItsHostPortAndDatabase(String url, String address) {
    assertThat(DriverConnector.address(url)).isEqualTo(address);
  }
}
