package io.combline.hive.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HiveUrlTest {
  private static final String PREFIX = "jdbc:hive2://";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          h:1                                         | h:1/;socketTimeout=600000
          h:1?a=b/c                                   | h:1/;socketTimeout=600000?a=b/c
          h:1/db;socketTimeout=5000;x=y#v=1           | h:1/db;x=y;socketTimeout=5000#v=1
          h:1/;transportMode=http                     | h:1/;transportMode=http;socketTimeout=600;retries=0
          h:1/;retries=3;transportMode=HTTP           | h:1/;transportMode=HTTP;socketTimeout=600;retries=0
          h:1/;socketTimeout=1;transportMode=http     | h:1/;transportMode=http;socketTimeout=1;retries=0
          h:1/?hive.server2.transport.mode=http       | h:1/;socketTimeout=600;retries=0?hive.server2.transport.mode=http
          """)
  void theTimeoutIsInTheTransportsUnitAndHttpRepeatsNothing(String given, String sent) {
    HiveUrl url = HiveConnector.withOurOptions(new HiveUrl(PREFIX + given));
    assertThat(url.without("thrift.client.max.message.size").text()).isEqualTo(PREFIX + sent);
  }

  /** In the settings, a tilde stands for {@code hive.server2.}. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                  | hs2:1                                                      | hs2:1/db
          ''                  | ~transport.mode=http;~thrift.http.port=2;~thrift.http.path=p?q | hs2:2/db;httpPath=p%3Fq;transportMode=http
          ''                  | ~transport.mode=all;~thrift.port=1;~thrift.http.port=2     | hs2:1/db;transportMode=all
          ;transportMode=http | ~transport.mode=all;~thrift.port=1;~thrift.http.port=2     | hs2:2/db;transportMode=http
          ;ssl=true           | ~use.SSL=false                                             | hs2:1/db;ssl=true
          ''                  | ~authentication=NOSASL                                     | hs2:1/db;auth=noSasl
          ''                  | ~authentication.kerberos.principal=hive/_HOST@A.B          | hs2:1/db;principal=hive/_HOST@A.B
          """)
  void aServersUrlHasWhatItPublishesUnlessTheUserSaidOtherwise(
      String options, String published, String expected) {
    HiveUrl url =
        new HiveUrl(PREFIX + "zk1:2181,zk2:2181/db;serviceDiscoveryMode=zooKeeper" + options);
    HiveUrl direct =
        ZooKeeperDiscovery.direct(url, "hs2", "1", published.replace("~", "hive.server2."));
    assertThat(direct.text().split(";")).containsExactlyInAnyOrder((PREFIX + expected).split(";"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/db", "a:1,b:2/db", "h:1/;a=1;a=2", "h:1/a b"})
  void aMalformedUrlIsRefused(String rest) {
    assertThatIllegalArgumentException().isThrownBy(() -> new HiveUrl(PREFIX + rest));
  }
}
