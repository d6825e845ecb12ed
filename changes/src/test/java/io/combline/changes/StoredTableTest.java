package io.combline.changes;

import static io.combline.changes.TestTable.column;
import static io.combline.changes.TestTable.schema;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.changes.ModelTable.Lines;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.DamagedFileException;
import io.combline.hdfs.staging.StoredRowLimit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class StoredTableTest extends StorageFixture {
  /** With these limits every line is spilled, some are, and none is. */
  private static final long[] MEMORY_BYTES = {1, 5000, Long.MAX_VALUE};

  static Stream<Arguments> seeds() {
    return Stream.of(Lines.values())
        .flatMap(lines -> IntStream.range(0, 12).mapToObj(seed -> Arguments.of(lines, seed)));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void givesWhatAPlainModelHas(Lines lines, int seed) {
    Random random = new Random(seed * 7919L);
    ModelTable model = new ModelTable(folder, lines, random);
    for (int round = 0; round < 2; round++) {
      long since = model.table.lastCommit();
      model.rememberRows();
      for (int block = 0; block <= round; block++) {
        model.commitRandomBlock();
      }
      StoredTable stored = model.table.stored();
      for (long memoryBytes : MEMORY_BYTES) {
        assertNetChanges(model, since, memoryBytes);
        List<List<Object>> rows = new ArrayList<>();
        stored.readRows(memoryBytes, row -> rows.add(Arrays.asList(row.values())));
        assertThat(rows).containsExactlyInAnyOrderElementsOf(model.rows);
      }
      // With these limits no key is remembered, a few are, and all are.
      for (long memoryBytes : new long[] {1, 250, 1 << 20}) {
        assertApplies(model, stored.changesAfter(since, memoryBytes).orElseThrow()::drain);
      }
      assertThat(rowsWithWholeFiles(stored, model.table.columns()))
          .containsExactlyInAnyOrderElementsOf(model.rows);
      if (model.hasKey()) {
        assertRowsByKey(model, 1);
        assertRowsByKey(model, 3);
        assertRowsByKey(model, 40);
      }
      Part merged = model.table.writePart(model.rows);
      new StoredMergeCheck(folder).require(model.table.mergePlan(), List.of(merged));
      if (random.nextBoolean()) {
        model.table.merge(model.rows);
        model.table.commit();
      }
    }
  }

  private static void assertNetChanges(ModelTable model, long since, long memoryBytes) {
    try (NetChanges changes = new NetChanges(model.table.fileSet().schema(), memoryBytes)) {
      assertThat(model.table.stored().readStagedAfter(since, changes::add)).isTrue();
      assertApplies(model, changes::drain);
    }
  }

  /** Applies the net changes to the earlier rows as a target would. */
  private static void assertApplies(ModelTable model, Consumer<Consumer<NetChange>> changes) {
    List<List<Object>> target = new ArrayList<>(model.earlierRows);
    Set<RowKey> seen = new HashSet<>();
    changes.accept(
        change -> {
          assertThat(seen.add(change.key())).as("one change for %s", change.key()).isTrue();
          if (model.hasKey()) {
            applyByKey(model, change, target);
          } else {
            applyToMultiset(change, target);
          }
        });
    assertThat(target).containsExactlyInAnyOrderElementsOf(model.rows);
  }

  private static List<List<Object>> rowsWithWholeFiles(StoredTable stored, List<Column> columns) {
    List<List<Object>> rows = Collections.synchronizedList(new ArrayList<>());
    stored.readRows(
        file -> rows.addAll(rowsOf(file, columns)), row -> rows.add(Arrays.asList(row.values())));
    return rows;
  }

  private static List<List<Object>> rowsOf(BaseFile file, List<Column> columns) throws IOException {
    List<List<Object>> rows =
        Stream.<List<Object>>generate(ArrayList::new)
            .limit(file.groups().get(0).getRowCount())
            .toList();
    for (Column column : columns) {
      Iterator<List<Object>> next = rows.iterator();
      file.readColumn(0, column, value -> next.next().add(value));
    }
    return rows;
  }

  private static void applyByKey(ModelTable model, NetChange change, List<List<Object>> target) {
    List<List<Object>> old =
        target.stream().filter(row -> model.keyOf(row).equals(change.key())).toList();
    assertThat(change.oldRows()).isEqualTo(old.size());
    target.removeAll(old);
    TypedRow row = change.row();
    switch (row.operation()) {
      case INSERT -> target.add(Arrays.asList(row.values()));
      case UPDATE ->
          target.add(
              IntStream.range(0, row.values().length)
                  .mapToObj(i -> row.set()[i] ? row.values()[i] : old.get(0).get(i))
                  .toList());
      case DELETE -> {}
    }
  }

  private static void applyToMultiset(NetChange change, List<List<Object>> target) {
    List<Object> row = Arrays.asList(change.row().values());
    for (long i = 0; i < Math.abs(change.oldRows()); i++) {
      assertThat(change.oldRows() > 0 ? target.remove(row) : target.add(row)).isTrue();
    }
  }

  private static void assertRowsByKey(ModelTable model, int count) {
    Set<RowKey> keys = new HashSet<>();
    IntStream.range(0, count).forEach(i -> keys.add(model.keyOf(model.randomRow())));
    assertThat(values(model.table.stored().rowsByKey(keys)))
        .isEqualTo(
            model.rows.stream()
                .filter(row -> keys.contains(model.keyOf(row)))
                .collect(toMap(model::keyOf, row -> row)));
  }

  private static Map<RowKey, List<Object>> values(Map<RowKey, TypedRow> rows) {
    Map<RowKey, List<Object>> values = new HashMap<>();
    rows.forEach((key, row) -> values.put(key, Arrays.asList(row.values())));
    return values;
  }

  private TestTable names() {
    return new TestTable(folder, schema(List.of(column(1, Kind.INT), column(2, Kind.STRING)), 1));
  }

  @Test
  void opensOnlyThePartsThatMayHoldAKey() throws IOException {
    TestTable table = names();
    table.addPart(List.of(List.of(2, "two"), List.of(9, "nine")));
    Part lost = table.addPart(List.of(List.of(10, "ten"), List.of(30, "thirty")));
    table.commit();
    Files.delete(
        pathOf(Folder.part(TestTable.ID, 1, lost.id())).resolve(lost.files().get(0).name()));

    assertThat(values(table.stored().rowsByKey(Set.of(RowKey.of(9), RowKey.of(31)))))
        .isEqualTo(Map.of(RowKey.of(9), List.of(9, "nine")));
    assertThatThrownBy(() -> table.stored().rowsByKey(Set.of(RowKey.of(30))))
        .isInstanceOf(DamagedFileException.class);
  }

  @Test
  void givesWholeOnlyTheIntactFilesThatNoLineChanges() throws IOException {
    TestTable table = names();
    Part whole = table.addPart(List.of(List.of(2, "two"), List.of(9, "nine")));
    table.addPart(List.of(List.of(10, "ten"), List.of(30, "thirty")));
    table.delete(List.of(30, "thirty"));
    table.insert(List.of(1, "one"));
    table.commit();
    List<List<Object>> inFiles = new ArrayList<>();
    List<Object> otherKeys = new ArrayList<>();
    table
        .stored()
        .readRows(
            file -> inFiles.addAll(rowsOf(file, table.columns())),
            row -> otherKeys.add(row.values()[0]));
    assertThat(inFiles).containsExactly(List.of(2, "two"), List.of(9, "nine"));
    assertThat(otherKeys).containsExactlyInAnyOrder(1, 10);

    Path path =
        pathOf(Folder.part(TestTable.ID, 1, whole.id())).resolve(whole.files().get(0).name());
    byte[] intact = Files.readAllBytes(path);
    for (int place : List.of(0, 20, intact.length - 20, intact.length - 1)) {
      byte[] altered = intact.clone();
      altered[place] ^= 1;
      Files.write(path, altered);
      assertThatThrownBy(() -> table.stored().readRows(file -> {}, row -> {}))
          .isInstanceOf(DamagedFileException.class);
    }
  }

  @Test
  void refusesAKeyThatCouldNeverMatch() {
    TestTable table = names();
    table.commit();
    for (RowKey key : List.of(RowKey.of(1L), RowKey.of(1, 2))) {
      assertThatThrownBy(() -> table.stored().rowsByKey(Set.of(key)))
          .hasMessageContaining("is not a key of shop.t, whose key has the types [INT]");
    }
  }

  /** The lines that overlap a copy may repeat or precede what the base already has. */
  @Test
  void appliesLinesThatOverlapTheBase() {
    TestTable table = names();
    boolean[] both = {true, true};
    table.addPart(List.of(List.of(1, "copied"), List.of(2, "copied")));
    table.insert(List.of(1, "inserted"));
    table.delete(List.of(2, "copied"));
    table.update(both, List.of(2, "updated after its delete"));
    table.update(both, List.of(3, "updated without a row"));
    table.delete(List.of(4, "deleted without a row"));
    table.commit();

    List<List<Object>> rows = new ArrayList<>();
    table.stored().readRows(row -> rows.add(Arrays.asList(row.values())));
    assertThat(rows).containsExactly(List.of(1, "inserted"));
  }

  @Test
  void readsMergedLinesUntilTheyAreGoneButNeverADamagedFile() throws IOException {
    TestTable table = names();
    table.commit();
    table.insert(List.of(1, "one"));
    table.commit();
    table.merge(List.of(List.of(1, "one")));
    table.insert(List.of(2, "two"));
    table.commit();

    List<Object> keys = new ArrayList<>();
    assertThat(table.stored().readStagedAfter(1, line -> keys.add(line.values()[0]))).isTrue();
    assertThat(keys).containsExactly(1, 2);

    Files.delete(pathOf(Folder.segment(TestTable.ID, 1, 2)).resolve("block-2.csv"));
    assertThat(table.stored().readStagedAfter(1, line -> {})).isFalse();
    assertThat(table.stored().changesAfter(1)).isEmpty();

    Files.writeString(pathOf(Folder.segment(TestTable.ID, 1, 3)).resolve("block-3.csv"), "I\n");
    assertThatThrownBy(() -> table.stored().readStagedAfter(2, line -> {}))
        .isInstanceOf(DamagedFileException.class);
    assertThatThrownBy(() -> table.stored().changesAfter(2))
        .isInstanceOf(DamagedFileException.class);
  }

  @Test
  void keepsEachKeysOrderWhenTheTemporaryFileIsSplit() {
    Map<RowKey, Object> found = new HashMap<>();
    Map<RowKey, Object> expected = new HashMap<>();
    try (NetChanges changes = new NetChanges(names().fileSet().schema(), 100_000)) {
      for (int seqno = 1; seqno <= 3000; seqno++) {
        Object[] row = {seqno % 700, seqno + " ".repeat(4000)};
        changes.add(TypedRow.whole(TypedRow.Operation.INSERT, seqno, row));
        expected.put(RowKey.of(row[0]), row[1]);
      }
      changes.drain(
          change -> assertThat(found.put(change.key(), change.row().values()[1])).isNull());
    }
    assertThat(found).isEqualTo(expected);
  }

  @Test
  void limitsARowByTheSumOfItsValues() {
    String kilobyte = "x".repeat(1024);
    List<Object> row = new ArrayList<>();
    long left = StoredRowLimit.BYTES - "12345".length();
    for (; left > kilobyte.length(); left -= kilobyte.length()) {
      row.add(kilobyte);
    }
    row.add("x".repeat((int) left));
    row.add(12345);
    RowSizes.requireFit(row.toArray());

    row.set(row.size() - 1, 123456);
    assertThatThrownBy(() -> RowSizes.requireFit(row.toArray())).hasMessageContaining("-Xmx");
  }
}
