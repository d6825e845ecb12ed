package io.combline.hive.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.Folder;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.hive.Schemas;
import io.combline.hive.ShardViews;
import io.combline.hive.TestHive;
import io.combline.hive.catalog.Namespace;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Hive refuses to make a database, table or partition where a file is in the way. */
class RefusalsIT {
  private final StoredStates source = new StoredStates();

  @AfterEach
  void close() {
    source.close();
  }

  @Test
  void refusedTablesFailOrAreMissingWhileTheOthersGoOn() throws IOException {
    long healthy = source.create(Schemas.of("healthy", "*id INT"));
    long noPartition = source.create(Schemas.of("no_partition", "*id INT"));
    long noView = source.create(Schemas.of("no_view", "*id INT", "v INT"));
    source.publish();
    TableSchema plain = Schemas.of("t", "*id INT");
    long noDatabase =
        source.create(Schemas.of(new TableName("denied", "t"), "", plain.columns(), List.of(1)));
    long noTable = source.create(Schemas.of("no_table", "*id INT"));
    source.write(healthy, "I|1");
    long segment = source.stage(noPartition, 1, false).id();
    source.write(noView, "U11|1|1");
    String staging = source.internal("t" + noView + "_v1_staging");
    TestHive.session().execute("ALTER TABLE " + staging + " CHANGE c2 other INT");
    List<Path> obstacles =
        List.of(
            new Path("/warehouse/" + source.source + "_denied.db"),
            new Path("/warehouse3/" + source.source + "_denied.db"),
            inStorage(Folder.segment(noPartition, 1, segment).path()),
            inStorage(Folder.version(noTable, 1).stagingPath()));
    for (Path file : obstacles) {
      TestHive.hdfs().create(file).close();
    }

    source.publish();
    assertThat(source.hiveViews.refusals())
        .containsOnlyKeys(noPartition, noView, noDatabase, noTable)
        .hasEntrySatisfying(noDatabase, why -> assertThat(why).contains("CREATE DATABASE"));
    assertThat(source.hiveViews.looksIntact()).isFalse();
    assertThat(TestHive.rows("SHOW VIEWS IN " + source.source + "_shop"))
        .containsExactly("healthy", "no_partition", "no_view");
    assertThatThrownBy(() -> source.rows(noPartition)).hasMessageContaining("ASSERT_TRUE");
    source.hiveViews.announce(source.latest(), 1000);
    assertThat(
            TestHive.rows(
                "SELECT source_table FROM %s WHERE state = 'stale' AND reason LIKE 'Hive%%'"
                    .formatted(source.internal("table_states"))))
        .containsExactlyInAnyOrder("no_partition", "no_view", "t", "no_table");

    for (Path file : obstacles) {
      TestHive.hdfs().delete(file, false);
    }
    TestHive.session().execute("ALTER TABLE " + staging + " CHANGE other c2 INT");
    assertThatThrownBy(() -> source.rows(noView)).hasMessageContaining("ASSERT_TRUE");
    source.write(healthy, "I|2");
    source.write(noPartition, "I|3");
    source.publish();
    assertThat(source.hiveViews.refusals()).as("a publish does not try again").hasSize(4);
    assertThat(source.rows(healthy)).containsExactlyInAnyOrder("1", "2");

    source.reconcile();
    assertThat(source.hiveViews.refusals()).isEmpty();
    assertThat(source.hiveViews.looksIntact()).isTrue();
    assertThat(source.rows(noPartition)).containsExactly("3");
    assertThat(TestHive.columns(source.view(noDatabase))).containsExactly("id");
  }

  @Test
  void refusedMergedViewAndTableStatesStopNothing() throws IOException {
    for (String warehouse : List.of("/warehouse/", "/warehouse3/")) {
      TestHive.hdfs().create(new Path(warehouse + source.source + "_shop__merged.db")).close();
    }
    long table = source.create(Schemas.of("items", "*id INT"));
    source.publish();
    TestHive.session().execute("CREATE TABLE " + source.internal("table_states") + " (x INT)");
    source.hiveViews.announce(source.latest(), 1000);
    source.write(table, "I|1");
    source.publish();
    assertThat(source.cut()).isEqualTo(2);
    assertThat(source.hiveViews.refusals()).isEmpty();
    assertThat(source.hiveViews.looksIntact()).isFalse();
  }

  @Test
  void viewsOfALostBaseNeverReadAsEmpty() throws IOException {
    long table = source.create(Schemas.of("items", "*id INT"));
    source.write(table, "I|1");
    source.publish();
    source.merge(table);
    source.publish();
    long part = source.table(table).served().parts().get(0).id();
    Path folder = inStorage(Folder.part(table, 1, part).path());
    TestHive.session().execute("DROP TABLE " + source.internal("t1_v1_base"));
    TestHive.hdfs().rename(folder, inStorage("aside"));
    TestHive.hdfs().create(folder).close();

    source.reconcile();
    assertThat(source.hiveViews.refusals()).containsOnlyKeys(table);
    assertThatThrownBy(() -> source.rows(table)).hasMessageContaining("ASSERT_TRUE");
    String merged = "SELECT * FROM " + source.mergedView(table);
    assertThatThrownBy(() -> TestHive.rows(merged)).hasMessageContaining("not found");

    TestHive.hdfs().delete(folder, false);
    TestHive.hdfs().rename(inStorage("aside"), folder);
    source.reconcile();
    assertThat(source.hiveViews.looksIntact()).isTrue();
    assertThat(TestHive.rows(merged)).containsExactly("1");
  }

  @Test
  void refusedDropKeepsOnlyThatTablesFolders() {
    long kept = source.create(Schemas.of("kept", "*id INT"));
    long gone = source.create(Schemas.of("gone", "*id INT"));
    source.write(gone, "I|1");
    source.publish();
    // Hive refuses to drop a partition of a table that has no partition column.
    TestHive.session()
        .execute(
            "CREATE TABLE %s (x INT) TBLPROPERTIES ('%s' = '%s')"
                .formatted(
                    source.internal("t" + kept + "_v1_base"),
                    Namespace.LOCATION_MARK,
                    new Namespace(source.source, source.location).location()));
    Folder segment = Folder.segment(gone, 1, source.table(gone).served().segments().get(0).id());
    assertThat(source.hiveViews.drop(List.of(Folder.part(kept, 1, 9), segment)))
        .containsExactly(segment);
    assertThat(TestHive.rows("SHOW PARTITIONS " + source.internal("t" + gone + "_v1_staging")))
        .isEmpty();
  }

  @Test
  void missingViewOfAShardLeavesOutOnlyItsUnion() {
    long lost = source.create(Schemas.of("lost", "*id INT"));
    long sound = source.create(Schemas.of("sound", "*id INT"));
    source.publish();
    TestHive.session().execute("DROP VIEW " + source.view(lost));
    String database = TestHive.uniqueName();
    List<ShardViews.Member> members =
        Stream.of(source.table(lost), source.table(sound))
            .map(
                table ->
                    new ShardViews.Member("a", table.publishedName(), Optional.of(table.served())))
            .toList();
    assertThat(new ShardViews(database, members).publish(TestHive.settings()))
        .singleElement()
        .asString()
        .contains("Cannot publish " + database + ".lost", "not found");
    assertThat(TestHive.rows("SHOW VIEWS IN " + database)).containsExactly("sound");
  }

  private Path inStorage(String path) {
    return new Path(new Path(source.location), path);
  }
}
