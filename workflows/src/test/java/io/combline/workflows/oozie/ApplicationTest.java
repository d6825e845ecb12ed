package io.combline.workflows.oozie;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.MergePolicy;
import io.combline.core.model.Password;
import io.combline.hive.session.HiveSettings;
import io.combline.workflows.settings.Frequency;
import io.combline.workflows.settings.MergeSettings;
import io.combline.workflows.settings.OozieSettings;
import java.io.StringReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.transform.Source;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.Schema;
import javax.xml.validation.SchemaFactory;
import javax.xml.xpath.XPathFactory;
import org.apache.oozie.client.OozieClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.xml.sax.InputSource;

class ApplicationTest {
  private static final String LOCATION = "hdfs://namenode:8020/combline/main";
  private static final HiveSettings HIVE = new HiveSettings("jdbc:hive2://hs2:10000", null, null);
  private static final HiveSettings SECURED =
      new HiveSettings("jdbc:hive2://hs2:10000/;principal=hive/_HOST@A.B;ssl=true", null, null);
  private static final MergeSettings PLAIN = merges(2, Optional.empty(), OozieSettings.DEFAULT);
  private static final OozieSettings EVERY_KEY =
      new OozieSettings(
          Optional.of("http://oozie:11000/oozie"),
          Frequency.cron("*/15 1-5 * * mon-fri"),
          Optional.of("etl"),
          Optional.of("rm:8032"),
          Optional.of("jdbc:hive2://inner:10000/default"),
          Optional.of("/user/etl/hive.password"),
          Duration.ofHours(1));

  /** Oozie's default for oozie.service.WorkflowAppService.WorkflowDefinitionMaxLength. */
  private static final int LONGEST_DEFINITION = 100_000;

  private static MergeSettings merges(int lanes, Optional<String> queue, OozieSettings oozie) {
    return new MergeSettings(
        new MergePolicy(Duration.ofHours(1), 1, Duration.ZERO),
        lanes,
        1,
        0,
        queue,
        MergeSettings.Scheduler.OOZIE,
        oozie);
  }

  private static Application with(HiveSettings hive) {
    return new Application("main", LOCATION, hive, PLAIN);
  }

  private static String element(Application application, String name) throws Exception {
    return XPathFactory.newInstance()
        .newXPath()
        .evaluate(
            "//*[local-name()='" + name + "']",
            new InputSource(new StringReader(application.files().get("merge.xml"))));
  }

  /** These schemas are the newest of Oozie 4.3. Oozie 5 has only added {@code setrep} to them. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 64})
  void fitsOoziesOwnSchemasAndSizeLimit(int lanes) throws Exception {
    Schema schema =
        SchemaFactory.newInstance(XMLConstants.W3C_XML_SCHEMA_NS_URI)
            .newSchema(
                Stream.of("oozie-workflow-0.5", "oozie-coordinator-0.5", "hive2-action-0.2")
                    .map(name -> OozieClient.class.getResource("/" + name + ".xsd").toString())
                    .map(StreamSource::new)
                    .toArray(Source[]::new));
    String source = "s".repeat(40);
    for (MergeSettings merges :
        new MergeSettings[] {
          merges(lanes, Optional.empty(), OozieSettings.DEFAULT),
          merges(lanes, Optional.of("root.etl"), EVERY_KEY)
        }) {
      Application application =
          new Application(
              source, LOCATION + "/deep".repeat(30), lanes == 1 ? HIVE : SECURED, merges);
      assertThat(application.files()).hasSize(5);
      for (String xml : application.files().values()) {
        schema.newValidator().validate(new StreamSource(new StringReader(xml)));
        assertThat(xml).doesNotContain("setrep");
        assertThat(xml.length()).isLessThan(LONGEST_DEFINITION);
      }
    }
  }

  @Test
  void keepsTheHiveUrlAsText() throws Exception {
    String url = "jdbc:hive2://hs2:10000/default;httpPath=a&b<c>]]>$app'\"?x=#if(y)#z=é";
    assertThat(element(with(new HiveSettings(url, null, null)), "jdbc-url")).isEqualTo(url);
  }

  @Test
  void movesHivesPrincipalIntoCredentials() throws Exception {
    assertThat(element(with(SECURED), "jdbc-url")).isEqualTo("jdbc:hive2://hs2:10000/;ssl=true");
    assertThat(element(with(SECURED), "credential"))
        .containsSubsequence(
            "hive2.jdbc.url", "ssl=true", "hive2.server.principal", "hive/_HOST@A.B");
    assertThat(with(SECURED).files().get("merge.xml")).contains("cred=\"hive2\"");
    assertThat(with(HIVE).files().get("merge.xml")).doesNotContain("cred");
  }

  @Test
  void putsHivesUserIntoTheUrl() throws Exception {
    assertThat(element(with(new HiveSettings("jdbc:hive2://h:1?a=b", "etl", null)), "jdbc-url"))
        .isEqualTo("jdbc:hive2://h:1/;user=etl?a=b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"${wf:user()}", "#{x}", "a\\b", "a\nb"})
  void refusesAUrlThatOozieWouldEvaluate(String text) {
    assertThatThrownBy(() -> with(new HiveSettings("jdbc:hive2://h/;x=" + text, null, null)))
        .hasMessageContaining("the Hive URL has");
  }

  @ParameterizedTest
  @ValueSource(strings = {"it's", "a b", "a*", "{a,b}", "a&b", "${x}", "a%20b", "a#b"})
  void refusesAPathThatOozieWouldMisread(String name) {
    assertThatThrownBy(() -> new Application("main", "hdfs://nn/" + name, HIVE, PLAIN))
        .hasMessageContaining("storage has");
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:hive2://h:1/default, s3cret, oozie.password_file",
    "jdbc:hive2://h:1/default;user=u;password=s3cret, , oozie.hive_url",
    "jdbc:hive2://h:1/;ssl=true;trustStorePassword=s3cret, , oozie.hive_url",
    "jdbc:hive2://u:s3cret@h:1/, , oozie.hive_url"
  })
  void holdsNoPassword(String url, String password, String fix) {
    HiveSettings hive =
        new HiveSettings(url, null, password == null ? null : Password.of(password));
    Application bare = with(hive);
    assertThat(bare.problems()).singleElement().asString().contains(fix);
    Application fixed =
        new Application("main", LOCATION, hive, merges(2, Optional.empty(), EVERY_KEY));
    assertThat(fixed.problems()).isEmpty();
    for (Application application : new Application[] {bare, fixed}) {
      assertThat("" + application.files() + application.problems() + application.job(Instant.EPOCH))
          .doesNotContain("s3cret");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          * * * *       | 4 fields
          60 * * * *    | '60' is not a minute
          */0 * * * *   | '*/0' is not a minute
          0 24 * * *    | '24' is not an hour
          0 0 0 * *     | '0' is not a day of the month
          0 0 * 13 *    | '13' is not a month
          0 0 * * 1     | '1' is not a day of the week
          0 0 * * ${x}  | '${X}' is not a day of the week
          """)
  void refusesABadCronExpression(String text, String cause) {
    assertThatThrownBy(() -> Frequency.cron(text)).hasMessageContaining(cause);
  }
}
