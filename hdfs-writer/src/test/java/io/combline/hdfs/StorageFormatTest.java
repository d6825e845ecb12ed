package io.combline.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Copy;
import io.combline.core.model.DataFile;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.Folder;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.FormerNames;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.KeyRange;
import io.combline.core.model.LineStatistics;
import io.combline.core.model.Part;
import io.combline.core.model.Position;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Recopies;
import io.combline.core.model.Retired;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Segment;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.UncompactedChanges;
import io.combline.core.model.UniqueKey;
import io.combline.core.model.ViewState;
import io.combline.core.spi.CommitWriter;
import io.combline.hdfs.format.Manifest;
import io.combline.hdfs.io.Storage;
import io.combline.hdfs.manifest.ManifestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files in {@code format-1} never change. */
class StorageFormatTest {
  @TempDir Path root;

  /** What {@code format-1} holds. It uses every member that a state had then. */
  private static SourceState example() {
    TableName name = new TableName("shop", "orders");
    TableSchema schema =
        new TableSchema(
            name,
            "All orders",
            List.of(
                new Column(
                    2,
                    "total",
                    "decimal(8,2)",
                    ColumnType.decimal(8, 2),
                    false,
                    "In euros",
                    "0.00",
                    Map.of("note", "kept"))),
            List.of(2),
            List.of(new UniqueKey("PRIMARY", true, List.of(2))),
            List.of(
                new ForeignKey(
                    "fk",
                    List.of(),
                    new TableName("shop", "carts"),
                    List.of("id"),
                    ForeignKey.Action.UNKNOWN,
                    ForeignKey.Action.NONE)),
            3,
            false,
            Map.of("engine", "InnoDB"));
    TableFileSet served =
        new TableFileSet(
            1,
            List.of(new SchemaVersion(1, schema)),
            List.of(new Part(1_000_001, 1, 10, 900, List.of("-1.50"), List.of("7.00"), List.of())),
            List.of(new Segment(2, 1, 1700000000000L, 3, 60, true, false, List.of())),
            1,
            4,
            Set.of(2),
            0,
            null,
            false);
    Copy copy =
        new Copy(
            TableFileSet.empty(new SchemaVersion(2, schema), 0),
            new Position("p0"),
            List.of(new KeyRange("5", null)),
            new Position("p1"),
            true,
            "cascade",
            false);
    Table table =
        new Table(
            1,
            name,
            new PublishedName("main_shop", "orders", Map.of("total", "total")),
            served,
            copy,
            null,
            1699999999000L,
            2,
            new FormerNames(
                Set.of(name), Map.of("total", List.of("sum", "total")), Set.of("tax"), false),
            null);
    TableSchema masked = schema.masked(List.of(schema.column(2).hashed("print", "ab")));
    TableFileSet stored =
        new TableFileSet(
            0,
            List.of(new SchemaVersion(1, masked)),
            List.of(),
            List.of(),
            0,
            3,
            Set.of(),
            0,
            null,
            false);
    History history =
        new History(
            2,
            1,
            List.of(
                new HistoryEpoch(
                    4, HistoryEpoch.Kind.ROWS, name, table.publishedName(), schema, 4, "")),
            stored,
            Map.of(
                4L,
                new UncompactedChanges(
                    1, 4, UncompactedChanges.OPEN, 2, copy.fileSet(), Map.of(2, 1), true, false)),
            true,
            1699999998000L,
            1);

    return new SourceState(
        "identity",
        2,
        7,
        new Position("second"),
        1,
        Map.of(1L, table),
        List.of(new Retired(Folder.part(1, 1, 9), 2, 1700000001000L)),
        Map.of(2L, history),
        ViewState.PUBLISHED,
        Map.of(),
        null);
  }

  private static SourceState next(SourceState state, Table table, Map<Long, DroppedTable> dropped) {
    return new SourceState(
        state.identity(),
        state.commit() + 1,
        state.seqno(),
        state.position(),
        3,
        Map.of(1L, table),
        state.retired(),
        state.histories(),
        ViewState.PUBLISHED,
        dropped,
        new ServerIdentity("db1:3306", "server_id 7"));
  }

  @Test
  void readsFormatOne() {
    try (Storage storage = Storage.open(getClass().getResource("/format-1").toString() + "/..")) {
      assertThat(new ManifestLog(storage.source("format-1")).latest()).contains(example());
    }
  }

  @Test
  void everyStateComesBackAndAPatchIsAsSmallAsItsChange() throws IOException {
    try (Storage storage = Storage.open(root.toUri().toString())) {
      CommitWriter writer = new FolderStorage(storage.source("s")).newCommitWriter();
      ManifestLog log = new ManifestLog(storage.source("s"));
      SourceState state = example();
      writer.commit(state, Map.of());
      Table first = state.table(1).orElseThrow();
      Table gone =
          first
              .withCopy(null)
              .withFormerNames(first.formerNames().afterGap())
              .withRecopies(new Recopies(3, 2, "a gap", 5, 6))
              .withServed(first.served().withDamage("lost").withOverlapThrough(5).lackingRows());
      for (int i = 0; i < 90; i++) {
        Table table = state.table(1).orElseThrow();
        TableFileSet fileSet = table.served();
        DataFile file = new DataFile("block-" + i + ".csv", 20, -i, 1);
        Part part = new Part(500 - i, 1, 1, 20, List.of(), List.of(), List.of(file));
        table =
            table.withServed(
                fileSet
                    .withSegment(
                        fileSet.segments().get(0).plus(file, new LineStatistics(false, true, -7)))
                    .plusPart(part));
        state =
            next(
                state,
                table,
                i / 10 == 3 ? Map.of(1L, new DroppedTable(gone, 9, "dropped")) : Map.of());
        writer.commit(state, Map.of());
        assertThat(log.latest()).contains(state);
      }
      assertThat(Files.size(root.resolve("s/commits/" + state.commit() + ".json"))).isLessThan(600);
    }
  }

  @Test
  void noAlteredOrCutManifestIsRead() throws IOException {
    try (Storage storage = Storage.open(root.toUri().toString())) {
      CommitWriter writer = new FolderStorage(storage.source("s")).newCommitWriter();
      writer.commit(example(), Map.of());
      writer.commit(next(example(), example().table(1).orElseThrow(), Map.of()), Map.of());
      byte[] whole = Files.readAllBytes(root.resolve("s/commits/3.json"));
      assertThat(Manifest.read(whole, 3, "")).isPresent();
      assertThat(Manifest.read(whole, 4, "")).as("under another name").isEmpty();
      int formatDigit = "{\"format\":".length();
      for (int at = 0; at < whole.length; at++) {
        assertThat(Manifest.read(Arrays.copyOf(whole, at), 3, "")).isEmpty();
        byte[] altered = whole.clone();
        altered[at] ^= at == formatDigit ? 3 : 1;
        assertThat(Manifest.read(altered, 3, "")).as("byte %d", at).isEmpty();
      }
    }
  }
}
