package io.combline.hive.ddlscan;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.TableSchema;
import io.combline.hive.Schemas;
import io.combline.hive.TestHive;
import io.combline.hive.session.HiveSession;
import io.combline.sandbox.TestServers;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The bundled Hive templates together, over staging files that are placed by hand. */
class ReduceByHandIT {
  private static final TableSchema[] TABLES = {
    Schemas.of("Order", "c2 STRING", "*day DATE", "tungsten_seqno BINARY", "op INT"),
    Schemas.of("_bag", "v INT")
  };

  private final String prefix = TestHive.uniqueName() + "_";
  private final URI staging = TestServers.cluster().hdfsUri().resolve("/" + prefix);

  @Test
  void viewAndMergeApplyTheStagedLines() {
    stage(
        "Order/1.csv",
        "I|1|1|a\\nb|2020-01-01|AP8=|1",
        "I|1|2|gone|2020-01-02|\\N|2",
        "I|1|3|zero|\\N|\\N|3|0000-00-00",
        "D|10|1|\\N|2020-01-02",
        "D|9|1|\\N|2020-01-02",
        "I|9|2|back|2020-01-02|\\N|4");
    stage("+005fbag/1.csv", "I|1|1|7", "I|1|2|7", "I|1|3|7", "D|2|1|7");
    for (String template : List.of("0.10", "0.10-staging", "view")) {
      run(template, Map.of());
    }
    run("merge", Map.of());
    String first = "a\nb|2020-01-01|AP8=|1|\\N";
    assertThat(rows("order")).containsExactlyInAnyOrder(first, "zero|\\N|\\N|3|0000-00-00");
    assertThat(rows("t_bag")).isEmpty();

    stage("Order/2.csv", "U0101|11|1|\\N|\\N|\\N|5|0000-00-00");
    String[] expected = {first, "zero|\\N|\\N|5|0000-00-00"};
    assertThat(rows("live_order")).containsExactlyInAnyOrder(expected);

    run("merge", Map.of("emptyStaging", "true"));
    assertThat(rows("order")).containsExactlyInAnyOrder(expected);
    assertThat(rows("stage_xxx_order")).isEmpty();
    assertThat(rows("live_t_bag")).containsExactly("7", "7");

    stage("Order/3.csv", "D|12|1|\\N|2020-01-01", "D|12|2|\\N|\\N|\\N|\\N|0000-00-00");
    run("merge", Map.of());
    assertThat(rows("order")).isEmpty();
  }

  private void stage(String file, String... lines) {
    TestHive.write(staging, "shop/" + file, List.of(lines));
  }

  private void run(String template, Map<String, String> more) {
    Map<String, String> options = new HashMap<>(more);
    options.putAll(Map.of("schemaPrefix", prefix, "hdfsStagingDir", staging.toString()));
    try (HiveSession session = HiveSession.open(TestHive.settings())) {
      session.runScript(Scans.bundled("ddl-mysql-hive-" + template + ".vm", options, TABLES));
    }
  }

  private List<String> rows(String table) {
    return TestHive.rows("SELECT * FROM " + prefix + "shop.`" + table + "`");
  }
}
