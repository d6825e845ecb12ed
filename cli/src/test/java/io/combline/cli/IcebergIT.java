package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an Iceberg target does beyond {@link AbstractTargetIT}. */
class IcebergIT {
  @TempDir Path folder;
  private Lake lake;
  private Schema shop;
  private Project project;
  private String source;

  private void create(Lake chosen, Database server, String... statements) {
    lake = chosen;
    shop = Schema.create(server, "shop", statements);
    project = Project.withoutHive(folder).target(lake);
    source = project.source(shop);
  }

  private String copy(String table) {
    return source + "_" + shop.name() + "." + table;
  }

  private void assertSyncs(String... statements) {
    shop.execute(statements);
    project.run("sync");
    project.assertEqualsSources(lake);
  }

  private long conflicts() {
    return lake.status(project).get(0).get("conflicts").asLong();
  }

  private List<FileScanTask> files(String table) {
    return lake.withTable(copy(table), loaded -> Lake.all(loaded.newScan().planFiles()));
  }

  private List<String> operations(String table) {
    return lake.withTable(
        copy(table),
        loaded ->
            StreamSupport.stream(loaded.snapshots().spliterator(), false)
                .map(Snapshot::operation)
                .toList());
  }

  private List<Path> onDisk(String table, String subfolder) throws IOException {
    Path location = Path.of(URI.create(lake.withTable(copy(table), Table::location)));
    try (Stream<Path> files = Files.walk(location.resolve(subfolder))) {
      return files
          .filter(Files::isRegularFile)
          .filter(file -> !file.toString().endsWith(".crc"))
          .toList();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void partialRowsAreCompletedInPartitionsThatOutliveTheirColumn(int format) {
    create(
        Lake.hadoop(format),
        TestServers.oldPostgres(),
        "CREATE TABLE t (id int PRIMARY KEY, day date, _pos int, body text, price numeric(5,2))",
        "ALTER TABLE t ALTER body SET STORAGE EXTERNAL",
        "INSERT INTO t SELECT n, date '2024-01-01' + n % 3 * 31, 0, repeat(n::text, 3000), 1 FROM generate_series(1, 300) n");
    project.set(source, "partition", "{%s.t: {column: day, by: month}}".formatted(shop.name()));
    assertSyncs();
    assertSyncs("UPDATE t SET _pos = 1 WHERE id < 4", "UPDATE t SET day = 'infinity' WHERE id = 4");
    assertSyncs(
        "ALTER TABLE t ADD n int",
        "UPDATE t SET day = '0001-01-01', price = 'NaN' WHERE id IN (1, 7)",
        "DELETE FROM t WHERE id = 10");

    lake.change(
        copy("t"),
        table -> {
          assertThat(table.schema().identifierFieldNames()).containsExactly("id");
          assertThat(table.spec().fields())
              .singleElement()
              .matches(field -> field.transform().toString().equals("month"));
          assertThat(
                  Lake.all(
                      table.newScan().filter(Expressions.equal("day", "2024-02-01")).planFiles()))
              .isNotEmpty()
              .hasSizeLessThan(3);
        });
    assertThat(files("t")).allMatch(file -> file.deletes().size() <= 1);
    assertThat(files("t").stream().flatMap(file -> file.deletes().stream()))
        .hasSize(3)
        .allMatch(
            deletes -> deletes.format() == (format == 2 ? FileFormat.PARQUET : FileFormat.PUFFIN));

    project.target(lake, "snapshots: {keep: 1ms}").set(source, "partition", null);
    assertSyncs("ALTER TABLE t DROP day");
    assertSyncs("UPDATE t SET n = 2 WHERE id = 2");
    assertSyncs("UPDATE t SET n = 3 WHERE id = 3");
    assertThat(files("t")).allMatch(file -> file.spec().isUnpartitioned());
    project.run("verify");
    assertThat(conflicts()).isZero();
  }

  @Test
  void columnsKeepTheirIdsAndFilesWhereIcebergAllows() {
    create(
        Lake.hadoop(2),
        TestServers.mariaDb(),
        "CREATE TABLE t (id INT PRIMARY KEY, a FLOAT, b DECIMAL(5,2), c INT)",
        "INSERT INTO t SELECT n, 0.1, n, n FROM " + Schema.numbers(100));
    assertSyncs();
    String loaded = files("t").get(0).file().location();
    String identity = lake.identityOf(copy("t"));

    project.target(new Lake(lake.catalog(), 0, 0, "", 3));
    assertSyncs(
        "ALTER TABLE t MODIFY id BIGINT, MODIFY a DOUBLE, CHANGE b price DECIMAL(9,2) FIRST, DROP c, ADD c INT",
        "UPDATE t SET c = 1 WHERE id = 50");
    assertThat(files("t")).anyMatch(file -> file.file().location().equals(loaded));
    lake.change(
        copy("t"),
        table ->
            assertThat(table.schema().columns())
                .map(Types.NestedField::fieldId)
                .containsExactly(3, 1, 2, 5));

    int snapshots = operations("t").size();
    project.run("recopy", "t");
    assertThat(operations("t")).hasSize(snapshots + 1);
    assertThat(lake.identityOf(copy("t"))).isEqualTo(identity);
    project.assertEqualsSources(lake);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void namesFollowTheSource(boolean canRename) {
    create(canRename ? Lake.jdbc(2) : Lake.hadoop(2), TestServers.mariaDb());
    List.of("a", "b", "c", "d")
        .forEach(
            table ->
                shop.execute(
                    "CREATE TABLE " + table + " (name CHAR(1))",
                    "INSERT INTO %s VALUES ('%1$s')".formatted(table)));
    assertSyncs();
    String nameOfD = lake.identityOf(copy("d"));
    String rowsOfA = lake.identityOf(copy("a"));

    assertSyncs(
        "RENAME TABLE a TO x, b TO a, c TO b, x TO c", "DROP TABLE d", "CREATE TABLE d (id INT)");
    assertThat(lake.identityOf(copy(canRename ? "c" : "a"))).isEqualTo(rowsOfA);
    assertThat(lake.identityOf(copy("d"))).isEqualTo(nameOfD);
    String dropped = source + "_" + shop.name() + "__dropped.d";
    assertThat(lake.column(dropped, "name")).containsExactly("d");

    project.target(lake, "exclude: [" + shop.name() + ".a]").run("purge");
    assertThat(lake.allTables(source))
        .containsExactlyInAnyOrder(
            copy("b"), copy("c"), copy("d"), source + "__combline.positions");
    project.target(lake);
    assertSyncs();
  }

  private static DataFile write(Table table, List<Record> rows) {
    try {
      DataWriter<Record> writer =
          Parquet.writeData(
                  table
                      .io()
                      .newOutputFile(
                          table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet")))
              .forTable(table)
              .createWriterFunc(GenericParquetWriter::create)
              .build();
      try (writer) {
        rows.forEach(writer::write);
      }
      return writer.toDataFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reverses the rows, so that every position changes. */
  private static void compact(Table table) {
    List<Record> rows = new ArrayList<>(Lake.rows(table));
    Collections.reverse(rows);
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    Lake.all(table.newScan().planFiles()).forEach(file -> rewrite.deleteFile(file.file()));
    rewrite.addFile(write(table, rows)).commit();
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
  }

  @Test
  void othersMayCompactButNotWriteAndTheirTablesStay() {
    create(
        Lake.jdbc(2),
        TestServers.mariaDb(),
        "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
        "INSERT INTO t SELECT n, 0 FROM " + Schema.numbers(100));
    assertSyncs();
    project.run("merge");
    try (SpoiledBase unreadable = new SpoiledBase(project)) {
      for (String change :
          List.of("UPDATE t SET n = 1 WHERE id = 1", "DO 0", "DELETE FROM t WHERE id = 2")) {
        lake.change(copy("t"), IcebergIT::compact);
        assertSyncs(change);
      }
    }
    assertThat(project.copiedAgain(source)).isEmpty();
    assertThat(conflicts()).isZero();

    List<Consumer<Table>> writes =
        List.of(
            table -> table.newAppend().appendFile(write(table, Lake.rows(table))).commit(),
            table ->
                table.manageSnapshots().rollbackTo(table.currentSnapshot().parentId()).commit(),
            table -> table.updateSchema().deleteColumn("n").commit());
    for (Consumer<Table> write : writes) {
      lake.change(copy("t"), write);
      assertSyncs();
    }
    assertThat(conflicts()).isEqualTo(writes.size());

    // Copies of a table have its properties.
    lake.change(
        copy("t"),
        model ->
            Stream.of("theirs", "backup")
                .forEach(
                    name ->
                        lake.with(
                            catalog ->
                                catalog
                                    .buildTable(TableIdentifier.parse(copy(name)), model.schema())
                                    .withProperties(model.properties())
                                    .create())));
    shop.execute("CREATE TABLE theirs (id INT)", "INSERT INTO theirs VALUES (1)", "DELETE FROM t");
    assertThat(project.attempt("sync").expect(1).toString()).contains("Combline did not make it");
    assertThat(lake.column(copy("t"), "id")).isEmpty();
    shop.execute("DROP TABLE theirs");
    project.run("purge");
    assertThat(List.of("theirs", "backup")).allMatch(name -> operations(name).isEmpty());
  }

  @Test
  void aFolderOfSomeoneElseIsNoPlaceForATable() throws IOException {
    create(Lake.hadoop(2), TestServers.mariaDb(), "CREATE TABLE t (id INT)");
    Path theirs =
        Path.of(URI.create(lake.catalog().get("warehouse"))).resolve(copy("t").replace('.', '/'));
    Files.writeString(Files.createDirectories(theirs).resolve("notes.csv"), "1");
    assertThat(project.attempt("sync").expect(1).toString()).contains("Combline did not make it");
    assertThat(theirs.toFile().list()).containsExactly("notes.csv");
  }

  @Test
  void aCatalogThatIsDownHoldsUpNoOtherTargetAndShowsNoSecret() throws IOException {
    create(Lake.hadoop(2), TestServers.mariaDb(), "CREATE TABLE t (id INT)");
    try (Relay relay = new Relay(Mart.postgres().serverPort())) {
      relay.down();
      String down =
          "down: {type: iceberg, catalog: {type: jdbc, uri: 'jdbc:postgresql://127.0.0.1:%d/db?password=s3cret', warehouse: '%s'}}"
              .formatted(relay.port(), Lake.newWarehouse());
      project.set("targets", "{lake: {%s}, %s}".formatted(lake.keys(), down));
      for (String command : List.of("check", "sync")) {
        assertThat(project.attempt(command).expect(3).toString())
            .contains("Cannot use the Iceberg catalog of down")
            .doesNotContain("s3cret");
      }
    }
    project.assertEqualsSources(lake);
  }

  @Test
  void theWarehouseMayBeInABucket() throws Exception {
    String root = Bucket.newFolder();
    try (RestCatalog rest = new RestCatalog(Lake.jdbc(2, Bucket.URL + root))) {
      create(
          rest.lake(2),
          TestServers.mariaDb(),
          "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
          "INSERT INTO t SELECT n, 0 FROM " + Schema.numbers(100));
      assertSyncs();
      assertSyncs("UPDATE t SET n = 1 WHERE id = 1");
      project.run("purge");
      project.assertEqualsSources(lake);
      assertThat(Bucket.files(root)).filteredOn(file -> file.contains("/t/data/")).hasSize(1);
    }
  }

  @Test
  void aWrongBucketOrKeyGetsItsCauseAndFix() throws Exception {
    String root = Bucket.newFolder();
    create(Lake.jdbc(2, "s3://missing/lake"), TestServers.mariaDb(), "CREATE TABLE t (id INT)");
    for (String command : List.of("check", "sync")) {
      assertThat(project.attempt(command).expect(3).toString())
          .contains("bucket does not exist", "Create the bucket");
    }

    Configuration settings = Bucket.settings(TestServers.minio().port());
    settings.set("fs.s3a.secret.key", "a-wrong-secret");
    Bucket.useSettings(project.target(Lake.jdbc(2, Bucket.URL + root)), folder, settings);
    try (Spawned check = project.spawn("256m", "check")) {
      assertThat(check.awaitEnd().expect(3).toString())
          .contains("fs.s3a.secret.key")
          .doesNotContain("a-wrong-secret");
    }
  }

  @Test
  void aCommitWhoseAnswerIsLostCountsOnce() throws Exception {
    create(
        Lake.jdbc(2),
        TestServers.mariaDb(),
        "CREATE TABLE bag (n INT)",
        "INSERT INTO bag VALUES (1), (1), (1)");
    assertSyncs();
    String uri = lake.catalog().get("uri");
    Mart store =
        new Mart(
            "",
            "",
            Mart.postgres().server(),
            uri.substring(uri.lastIndexOf('/') + 1),
            lake.port(),
            "");
    // The commit waits for the test's lock, and takes effect after its client was cut off.
    try (Relay relay = new Relay(lake.serverPort());
        Connection lock = store.connect()) {
      lock.setAutoCommit(false);
      Mart.value(lock, "SELECT table_name FROM iceberg_tables WHERE table_name = 'bag' FOR UPDATE");
      shop.execute("DELETE FROM bag LIMIT 1", "INSERT INTO bag VALUES (2)");
      Running sync = project.target(lake.through(relay)).start("sync");
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  !store
                      .query(
                          "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()")
                      .isEmpty());
      relay.down();
      lock.commit();
      sync.await().expect(3);
    }
    assertThat(lake.column(copy("bag"), "n")).containsExactlyInAnyOrder("1", "1", "2");
    project.target(lake);
    assertSyncs("INSERT INTO bag VALUES (3)");
    assertThat(conflicts()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void filesStayFewAndPurgeLeavesOnlyThePresentRows(int format) throws IOException {
    create(
        Lake.hadoop(format),
        TestServers.mariaDb(),
        "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
        "INSERT INTO t SELECT n, 0 FROM " + Schema.numbers(200));
    project.target(lake, "snapshots: {keep: 1ms}");
    for (int batch = 0; batch < 12; batch++) {
      shop.execute("UPDATE t SET n = n + 1 WHERE id % 37 = " + batch);
      project.run("sync");
    }
    assertThat(files("t")).hasSizeLessThan(7);
    assertThat(operations("t")).hasSizeLessThan(7);
    assertThat(onDisk("t", "data")).hasSizeLessThan(16);
    assertThat(onDisk("t", "metadata"))
        .filteredOn(file -> file.toString().endsWith(".avro"))
        .hasSizeLessThan(40);

    Path used = onDisk("t", "data").get(0);
    String token = used.getFileName().toString().split("-")[1];
    Path orphan = Files.copy(used, used.resolveSibling("combline-" + token + "-1-lost.parquet"));
    Path inFlight =
        Files.createFile(used.resolveSibling("combline-" + token + "-9999-new.parquet"));
    Path foreign = Files.createFile(used.resolveSibling("theirs.parquet"));
    shop.execute("DELETE FROM t WHERE id = 200");
    lake.change(
        copy("t"),
        table ->
            table
                .manageSnapshots()
                .createTag("kept", table.currentSnapshot().snapshotId())
                .commit());
    assertThat(project.attempt("purge").expect(1).toString()).contains("A tag");
    lake.change(copy("t"), table -> table.manageSnapshots().removeTag("kept").commit());
    project.run("purge");

    assertThat(orphan).doesNotExist();
    DataFile only = files("t").get(0).file();
    assertThat(only.recordCount()).isEqualTo(199);
    assertThat(onDisk("t", "data"))
        .containsExactlyInAnyOrder(Path.of(URI.create(only.location())), inFlight, foreign);
    lake.change(
        copy("t"),
        table ->
            assertThat(table.currentSnapshot().dataManifests(table.io()))
                .noneMatch(ManifestFile::hasDeletedFiles));
    project.assertEqualsSources(lake);
  }

  @Tag("long")
  @Test
  void largeTablesBacklogsAndRowsFitInASmallHeap() throws Exception {
    create(
        Lake.hadoop(2),
        TestServers.mariaDb(),
        "CREATE TABLE t (id INT PRIMARY KEY, day DATE, body VARCHAR(200))",
        "INSERT INTO t SELECT seq, '2020-01-01' + INTERVAL seq % 400 DAY, REPEAT(MD5(seq), 4) FROM seq_1_to_600000",
        "CREATE TABLE bag (n INT, body VARCHAR(200))",
        "INSERT INTO bag SELECT id % 100000, MD5(id % 100000) FROM t WHERE id <= 300000",
        "CREATE TABLE wide (id INT PRIMARY KEY, body LONGTEXT)",
        "INSERT INTO wide SELECT seq, IF(seq < 200, '', REPEAT(MD5(seq), 100000)) FROM seq_1_to_300");
    project.set(source, "partition", "{%s.t: {column: day, by: day}}".formatted(shop.name()));
    for (String command : List.of("sync", "sync", "verify")) {
      try (Spawned process = project.spawn("256m", command)) {
        process.awaitEnd().expect(0);
      }
      if (operations("t").size() == 1) {
        assertThat(files("t")).hasSize(400);
        shop.execute(
            "UPDATE t SET body = 'new' WHERE id % 2 = 0",
            "DELETE FROM bag LIMIT 150000", "DELETE FROM wide WHERE id % 2 = 0");
      }
    }
  }
}
