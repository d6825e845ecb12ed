package io.combline.hive.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.hive.Schemas;
import io.combline.hive.TestHive;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The views of damaged and of dropped tables. */
class AccidentsIT {
  private final StoredStates source = new StoredStates();
  private final long table =
      source.create(Schemas.of("items", "*id INT", "day DATE", "b BINARY", "flag BOOLEAN"));

  @AfterEach
  void close() {
    source.close();
  }

  @Test
  void damagedTableFailsEveryQueryUntilItIsCopiedAgain() {
    source.write(table, "I|1");
    source.publish();
    String cause = "it's file b1.csv is cut; $x";
    source.change(table, fileSet -> fileSet.withDamage(cause));
    source.publish();
    assertThat(source.cut()).isEqualTo(1);
    String view = source.view(table);
    assertThat(TestHive.rows("DESCRIBE " + view))
        .extracting(row -> row.replaceAll(" ", ""))
        .containsExactly("id|int|", "day|date|", "b|binary|", "flag|boolean|");
    for (String query :
        List.of(
            "SELECT count(*) FROM " + view,
            "SELECT 1 FROM " + view + " LIMIT 1",
            "SELECT id FROM " + view + " WHERE id = 1",
            "SELECT * FROM " + source.mergedView(table))) {
      assertThatThrownBy(() -> TestHive.rows(query), query).hasMessageContaining(cause);
    }

    source.restart(table, source.transaction());
    source.write(table, "I|2");
    source.publish();
    assertThat(TestHive.rows("SELECT id FROM " + view)).containsExactly("2");
  }

  @Test
  void droppedTableStaysReadableUnderAnotherName() {
    long unlucky = source.create(Schemas.of("unlucky", "*id INT"));
    source.write(table, "I|1");
    source.publish();
    String database = source.source + "_shop";
    TestHive.session().execute("CREATE DATABASE " + database + "__dropped");
    TestHive.session().execute("CREATE VIEW " + database + "__dropped.unlucky AS SELECT 7 AS x");
    source.write(table, "I|2");
    String kept = source.dropAndKeep(table);
    String taken = source.dropAndKeep(unlucky);
    source.publish();
    assertThat(TestHive.rows("SELECT id FROM " + kept)).containsExactlyInAnyOrder("1", "2");
    assertThat(TestHive.rows("SELECT * FROM " + taken)).containsExactly("7");
    assertThat(TestHive.rows("SHOW TABLES IN " + database)).isEmpty();
    assertThat(TestHive.rows("SHOW TABLES IN " + database + "__merged")).isEmpty();
    assertThat(source.hiveViews.looksIntact()).isTrue();

    try (HiveRemoval removal =
        HiveRemoval.prepare(TestHive.settings(), source.source, source.location)) {
      removal.run();
    }
    assertThat(TestHive.rows("SHOW TABLES IN " + database + "__dropped"))
        .containsExactly("unlucky");
  }
}
