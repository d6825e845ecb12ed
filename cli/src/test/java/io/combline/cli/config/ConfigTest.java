package io.combline.cli.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.combline.core.ComblineException;
import io.combline.core.model.MergePolicy;
import io.combline.core.model.Password;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableName;
import io.combline.engine.context.Policy;
import io.combline.warehouse.WarehouseDefinition;
import io.combline.workflows.settings.MergeSettings;
import io.combline.workflows.settings.OozieSettings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
  private static final String SOURCE =
      """
      sources:
        main:
          url: jdbc:mysql://db1:3306/
          user: combline
      """;

  @TempDir Path folder;

  private Config load(String text) throws IOException {
    return Config.load(
        Files.writeString(folder.resolve("combline.yaml"), text),
        Map.of("MAIN_PASSWORD", "a$1\\: #${X}"));
  }

  @Test
  void kuduShortensOnlyTheDefaultOfBlocks() throws IOException {
    String kudu = SOURCE + "targets: {fresh: {type: kudu, masters: 'a, b:7051', interval: 1s}}\n";
    assertThat(load(kudu).policy().blocks().interval()).hasMillis(500);
    assertThat(load(kudu.replace("1s", "1m")).policy().blocks().interval()).hasSeconds(10);
    assertThat(load(kudu + "block: {interval: 3s}").policy().blocks().interval()).hasSeconds(3);
  }

  @Test
  void readsEveryKey() throws IOException {
    Config config =
        load(
            SOURCE
                + """
                    password: ${MAIN_PASSWORD}
                    tables: shop.*
                    exclude: ["shop.tmp_*"]
                storage: hdfs://namenode:8020/combline
                hive: {url: "jdbc:hive2://hs2:10000", user: "${WHO:-etl}", password: "$${x}"}
                block: {interval: 1.5 s, rows: 20_000}
                copy: {connections: 3, rows_per_second: 900}
                recopy: {max_size: 2 GiB, window: 23:00-4:30}
                merge: {interval: 2h, rows: 5, concurrency: 7, part_size: 16MiB, local_size: 0, grace: 0}
                transactions: {retention: forever}
                """);
    SourceSettings source = config.sources().get(0);
    assertThat(source.password().value()).isEqualTo("a$1\\: #${X}");
    assertThat(source.filter().selects(new TableName("shop", "orders"))).isTrue();
    assertThat(source.filter().selects(new TableName("shop", "tmp_1"))).isFalse();
    assertThat(config.cluster().get().hive().get().user()).isEqualTo("etl");
    assertThat(config.cluster().get().hive().get().password().value()).isEqualTo("${x}");
    assertThat(config.policy())
        .isEqualTo(
            new Policy(
                new Policy.Blocks(Duration.ofMillis(1500), 20_000),
                new Policy.Copying(
                    3,
                    Optional.of(900L),
                    2L << 30,
                    Optional.of(new Policy.Window(LocalTime.of(23, 0), LocalTime.of(4, 30)))),
                new MergePolicy(Duration.ofHours(2), 5, Duration.ZERO),
                Duration.ofDays(7),
                new Policy.Retention(Optional.empty(), Optional.of(Duration.ofDays(30)))));
    assertThat(config.merges())
        .isEqualTo(
            new MergeSettings(
                config.policy().merging(),
                7,
                16L << 20,
                0,
                Optional.empty(),
                MergeSettings.Scheduler.TIMER,
                OozieSettings.DEFAULT));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0123", "1e3", "null", "yes", "~"})
  void takesAPasswordAsTyped(String password) throws IOException {
    assertThat(load(SOURCE + "    password: " + password).sources().get(0).password().value())
        .isEqualTo(password);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "true | [*.*]",
        "no | []",
        "[orders, shop.a*, main.x.y] | [*.orders, shop.a*, x.y]",
        "{retention: 9d} | [*.*]"
      })
  void takesHistoryInEachForm(String typed, String patterns) throws IOException {
    assertThat(load(SOURCE + "history: " + typed).rules("main").history().tables())
        .hasToString(patterns);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "'#a b' | #a b",
        "a#b | a#b",
        "a # a comment | a",
        "'a' #a comment | a",
        "# none | \"\"",
        "'$MAIN_PASSWORD' | $MAIN_PASSWORD",
        "$ecret | $ecret",
        "&shared a | a",
        "${file:-a} | a",
        "$${file:/a} | ${file:/a}"
      })
  void takesAPasswordThatOnlyLooksLikeAMistake(String typed, String meant) throws IOException {
    assertThat(load(SOURCE + "    password: " + typed).source("main").password().value())
        .isEqualTo(meant);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "mysql://etl:s3cret@db1/shop | jdbc:mysql://db1/shop | etl | s3cret",
        "MariaDB://etl@db1:3307 | jdbc:mariadb://db1:3307 | etl | ''",
        "postgres://etl:a%40b+c%@db1:5432/shop?sslmode=require | jdbc:postgresql://db1:5432/shop?sslmode=require | etl | a@b+c%",
        "postgresql://etl@corp:p@s/s?w:#d@[::1]/shop | jdbc:postgresql://[::1]/shop | etl@corp | p@s/s?w:#d",
        "mysql://etl:123/4@db1/shop?tag=a@b | jdbc:mysql://db1/shop?tag=a@b | etl | 123/4",
        "jdbc:postgresql://etl:s3cret@a:1,b:2/shop | jdbc:postgresql://a:1,b:2/shop | etl | s3cret"
      })
  void takesTheLoginOutOfAUrl(String typed, String url, String user, String password)
      throws IOException {
    SourceSettings source = load("sources.main.url: '" + typed + "'").source("main");
    assertThat(List.of(source.url(), source.user(), source.password().value()))
        .containsExactly(url, user, password);
  }

  @Test
  void theKeysOverrideTheLoginInAUrl() throws IOException {
    String keys = "url: 'postgres://a:b@h:1/d?x=y@z', user: c, password: d";
    Config config =
        load("sources.main: {%s}\ntargets.dwh: {%1$s, dialect: postgresql}".formatted(keys));
    assertThat(
            List.of(
                config.source("main"), ((WarehouseDefinition) config.targets().get(0)).warehouse()))
        .extracting("url", "user", "password")
        .containsOnly(tuple("jdbc:postgresql://h:1/d?x=y@z", "c", Password.of("d")));
  }

  @Test
  void takesDottedKeysAndListsWithoutBrackets() throws IOException {
    Config typed =
        load(
            SOURCE
                + """
                    tables: shop.a,\u00A0shop.b,
                    exclude: ["shop.a,b"]
                sources.main.rename.Shop.a: c
                block.interval: 1h30m
                block: {rows: 5}
                Merge.interval: 1 hour 5 min
                merge.part_size: 16M
                recopy.max_size: 10G
                oozie.frequency: 1h30m
                """);
    Config formal =
        load(
            SOURCE
                + """
                    tables: [shop.a, shop.b]
                    exclude: ["shop.a,b"]
                    rename: {Shop.a: c}
                block: {interval: 90m, rows: 5}
                merge: {interval: 65m, part_size: 16MiB}
                recopy: {max_size: 10GiB}
                oozie: {frequency: 90m}
                """);
    assertThat(typed.hasSameSettingsFor("main", formal)).isTrue();
    assertThat(typed.source("main").filter().selects(new TableName("shop", "b"))).isTrue();
  }

  @Test
  void aTargetsPatternsRestartASourceOnlyIfTheyChange() throws IOException {
    String text =
        SOURCE
            + "targets.dwh: {url: 'postgres://etl@gp/dwh', tables: [shop.*], exclude: [shop.a]}\n";
    assertThat(load(text).hasSameSettingsFor("main", load(text))).isTrue();
    assertThat(load(text).hasSameSettingsFor("main", load(text.replace("shop.a", "shop.b"))))
        .isFalse();
  }

  @Test
  void followsThePasswordInAFile() throws IOException {
    Path file = Files.writeString(folder.resolve("secret"), " old\n");
    Path user = Files.writeString(folder.resolve("user"), "etl\n");
    String text =
        """
        sources.main: {url: 'mysql://db1/', user: '${file:user}', password: '${file:${DIR:-.}/secret}'}
        storage: hdfs://nn/c
        hive: {url: 'jdbc:hive2://h', password: '${file:secret}'}
        """;
    Config before = load(text);
    Password password = before.source("main").password();
    assertThat(before.source("main").user()).isEqualTo("etl");
    assertThat(before.valueFiles()).containsExactly(user);
    assertThat(password.value()).isEqualTo(" old");

    Files.writeString(file, "\uFEFF old ${2}\r\n  \r\n");
    assertThat(password.value()).isEqualTo(" old ${2}");
    assertThat(password.hideIn("a old ${2}, b old")).isEqualTo("a***, b***");
    assertThat(load(text).hasSameSettingsFor("main", before)).isTrue();
    assertThat(load(text).cluster()).isEqualTo(before.cluster());

    Files.writeString(file, "");
    assertThat(password.value()).isEqualTo(" old ${2}");
    assertThatThrownBy(() -> load(text)).hasMessageContaining("it is empty");
  }

  @Test
  void takesAFileAsEditorsSaveIt() throws IOException {
    String saved = "\uFEFF\n" + SOURCE.replace("sources", "Sources").replace("main", "Main") + "\n";
    Config config = load(saved.replace("\n", "\r\n"));
    assertThat(config.sources().get(0).name()).isEqualTo("main");
    assertThat(config.sources().get(0).user()).isEqualTo("combline");
  }

  @Test
  void namesTheCauseOfAnotherEncoding() throws IOException {
    Path file = folder.resolve("latin.yaml");
    Files.writeString(file, SOURCE + "    password: café au lait\n", StandardCharsets.ISO_8859_1);
    assertThatThrownBy(() -> Config.load(file, Map.of())).hasMessageContaining("not UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '\'',
      value = {
        "'    pasword: s3cret' | line 5: unknown key sources.main.pasword | Did you mean password?",
        "'    password: ${NOPE}' | uses ${NOPE}, which is not set | export NOPE=",
        "'    user: again' | sources.main.user is given twice | Remove one",
        "'    tables: [orders]' | Invalid table pattern | shop.orders",
        "'snapshots: {a: {source: other, query: s3cret}}' | no source | The config has main",
        "'snapshots: {a: {source: main}}' | snapshots.a.query is missing | SELECT",
        "'    tables: []' | matches nothing | List some",
        "'    append_only: [events]' | sources.main.append_only: Invalid table pattern | shop.orders",
        "'    append_only: [shop.events]' | line 5: sources.main.append_only is only for PostgreSQL | Remove it",
        "'    password: *s3cret' | line 5 | quotes",
        "'    password: @s3cret' | line 5 | quotes",
        "'    password: !s3cret!x y' | line 5 | quotes",
        "'    password: [s3cret]' | must be a single value | quotes",
        "'\tpassword: s3cret' | line 5 | Indent with spaces",
        "'  eu-west: {}' | cannot name a source | underscores",
        "'  other: {password:s3cret}' | unknown key | The keys here are",
        "'  other: {user: u}' | sources.other.url is missing | Add `url:",
        "'    rename: {a.x: c, a.y: C}' | a.x and a.y are both renamed to a.C | name of its own",
        "'    rename: {a: c, b: c}' | both renamed to c | shards",
        "'    rename: {a: b.c}' | cannot rename a to b.c | for a schema",
        "shards: {all: [main.a, nope.a]} | is not a schema of a source | one of main",
        "shards: {main_all: [main.a]} | could be the Hive database | does not start with",
        "'    columns: {a.b: {hash: [c]}}' | hash_key is missing | HASH_KEY",
        "'    columns: {a.b: {only: []}}' | names no column under only | exclude",
        "'    columns: {a.b: {exlude: [c]}}' | unknown key | Did you mean exclude?",
        "history: {retention: soon} | is not a duration | 2d",
        "kerberos: {principal: a, keytab: b} | the sandbox has no Kerberos | storage and hive",
        "monitor: {port: 70000} | monitor.port | 65535",
        "storage: hdfs://nn/c | hive is missing | neither",
        "hive: none | have no destination | targets",
        "targets: {d: {type: iceberg, url: x}} | unknown key | catalog",
        "targets: {d: {type: iceberg, catalog: {type: glue}}} | not a type of catalog | hadoop",
        "targets: {d: {type: iceberg, catalog: {type: hive, uri: 'h:1?token=s3cret'}}} | not one of a hive | thrift://",
        "targets: {d: {type: iceberg, catalog: {type: hadoop, warehouse: 's3a://b/w'}}} | not atomic | rest",
        "targets: {d: {type: iceberg, catalog: {type: hadoop, warehouse: lake}}} | names no file system | file:///",
        "targets: {d: {type: iceberg, catalog: {type: rest, uri: 'http://h'}, format: 1}} | not a format | deletion vectors",
        "targets: {d: {type: iceberg, catalog: {type: rest, uri: 'http://h'}, prefix: a.b}} | cannot start | lake_",
        "targets: {d: {type: kudu}} | masters is missing | kudu1:7051",
        "targets: {d: {type: kudu, masters: 'http://k:8051'}} | not the address of a Kudu master | kudu1:7051",
        "targets: {d: {type: iceberg, catalog: {type: rest, uri: 'http://h', s3.secret-access-key: s3cret}}} | uses Hadoop's | core-site.xml",
        "targets: {d: {type: jbdc}} | not a type of target | Did you mean jdbc",
        "targets: {d: {url: x, dialect: oracle, user: u}} | not a dialect | greenplum",
        "targets: {d: {url: x, user: u, password: s3cret}} | dialect is missing | postgresql",
        "targets: {d: {url: 'jdbc:vertica://v/d?password=s3cret', dialect: vertica, user: u}} | not bundled | driver",
        "targets: {d: {url: 'jdbc:postgres:u:s3cret@h/d', dialect: greenplum, user: u}} | not one of greenplum | jdbc:postgresql",
        "targets: {d: {url: 'jdbc:mysql://h/', user: u}} | url does not show it | singlestore",
        "targets: {d: {url: 'jdbc:vertica://v/d', user: u}} | not bundled | driver",
        "targets: {d: {url: 'jdbc:mariadb://h/', user: u, tables: []}} | empty list | remove the key",
        "targets: {d: {url: 'jdbc:mariadb://h/', user: u, exclude: orders}} | needs a schema | shop.orders",
        "targets: {d: {url: 'jdbc:mariadb://h/', user: u, conflicts: {keep: 30}}} | is not a duration | 10s",
        "targets: {d: {url: x, dialect: vertica, user: u, interval: 4d}} | would be gone | keep",
        "block: {interval: 10} | is not a duration | 10s",
        "block: {interval: 0s} | block.interval | at least",
        "block: {rows: -1} | block.rows | whole number",
        "block: 10s | must hold keys | space after the colon",
        "'    password: #s3cret' | line 5: sources.main.password has a # | single quotes",
        "'    password: s3cret #1' | line 5: sources.main.password has a # | single quotes",
        "'    password: !s3cret' | takes it for a tag | single quotes",
        "'    password: &s3cret' | or an anchor | single quotes",
        "'    password: $MAIN_PASSWORD' | needs braces | ${NAME}",
        "'    password: \"$UNSET\"' | needs braces | single quotes",
        "'    password: ${file:/no/such}' | line 5: sources.main.password names the file /no/such, but it does not exist | Create it",
        "'    password: ${file:.}' | it cannot be read | Name a file",
        "'    password=a.s3cret: x' | unknown key | The keys here are",
        "'  other: {url: x, password: a,s3cret}' | a comma ends a value | quotes",
        "'  other: {url: x, tables: a.b, c.s3cret}' | a comma ends a value | [ ]",
        "'    tables: orders, customers' | Invalid table pattern | shop.orders",
        "sources.main.user: again | sources.main.user is given twice | Remove one",
        "block.intreval: 1s | line 5: unknown key block.intreval | Did you mean interval?",
        "block.interval: 1h30 | is not a duration | 1h30m",
        "'    password:\u00a0s3cret' | line 5: it has a no-break space | spaces again",
        "\u00a0\u00a0password: s3cret | line 5: it has a no-break space | spaces again",
        "block.interval: 3000d 3000d | is not a duration | ten years",
        "recopy: {max_size: huge} | is not a size | 10GiB"
      })
  void explainsAMistakeWithoutShowingThePassword(String line, String cause, String fix) {
    assertThatExceptionOfType(ComblineException.class)
        .isThrownBy(() -> load(SOURCE + line + "\n"))
        .withMessageContainingAll(cause, fix)
        .withMessageNotContaining("s3cret")
        .matches(e -> e.fault() == ComblineException.Fault.USER);
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:mysql://db1:3306/shop, jdbc:mysql://db1:3306/shop, combline",
    "postgres://etl:s3cret?a/b@db1/shop, jdbc:postgresql://db1/shop, etl",
    "mariadb://etl:s3cret@db1/shop, jdbc:mariadb://db1/shop, etl",
    "jdbc:mysql://db1/a#b?user=etl&password=s3cret&useSSL=true, jdbc:mysql://db1/a#b?useSSL=true, etl"
  })
  void initWritesAConfigThatLoads(String typed, String url, String user) throws IOException {
    String text = ConfigTemplate.render(typed, Optional.empty());
    assertThat(text).doesNotContain("s3cret");
    Config config = load(text);
    assertThat(config.sources().get(0).url()).isEqualTo(url);
    assertThat(config.sources().get(0).user()).isEqualTo(user);
    Config uncommented = load(text.replaceAll("(?m)^( *)# (\\w+: [\\[{h])", "$1$2"));
    assertThat(uncommented.cluster()).isPresent();
    assertThat(
            load(text.replaceAll("(?m)^# (targets:|  dwh)", "$1").replace("${DWH_PASSWORD}", ""))
                .targetNames())
        .containsExactly("dwh");
    assertThat(uncommented.policy()).isEqualTo(config.policy());
    assertThat(uncommented.merges()).isEqualTo(config.merges());
  }

  @ParameterizedTest
  @CsvSource({"sslpassword, MAIN_SSLPASSWORD", "keyStorePassword, MAIN_KEYSTOREPASSWORD"})
  void initPutsAVariableInPlaceOfAnyOtherSecret(String option, String variable) throws IOException {
    String url = "jdbc:postgresql://db1/shop?" + option + "=s3cret&sslmode=require";
    String text = ConfigTemplate.render(url, Optional.empty());
    assertThat(text).doesNotContain("s3cret");
    assertThatThrownBy(() -> load(text)).hasMessageContaining("export " + variable + "=");
    Map<String, String> environment = Map.of("MAIN_PASSWORD", "", variable, "s3cret");
    assertThat(Config.load(folder.resolve("combline.yaml"), environment).source("main").url())
        .isEqualTo(url);
  }
}
