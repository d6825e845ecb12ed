package io.combline.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.Alias;
import io.combline.core.Column;
import io.combline.core.ColumnType;
import io.combline.core.Content;
import io.combline.core.Copy;
import io.combline.core.DataFile;
import io.combline.core.DroppedTable;
import io.combline.core.Feed;
import io.combline.core.Folder;
import io.combline.core.ForeignKey;
import io.combline.core.History;
import io.combline.core.KeyRange;
import io.combline.core.Lineage;
import io.combline.core.Look;
import io.combline.core.Part;
import io.combline.core.Position;
import io.combline.core.Retired;
import io.combline.core.Segment;
import io.combline.core.ServerIdentity;
import io.combline.core.SourceState;
import io.combline.core.Table;
import io.combline.core.TableName;
import io.combline.core.TableSchema;
import io.combline.core.UniqueKey;
import io.combline.core.Version;
import io.combline.hdfs.format.Manifest;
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
                new ForeignKey("fk", new TableName("shop", "carts"), List.of("id"), true, false)),
            3,
            false,
            Map.of("engine", "InnoDB"));
    Content served =
        new Content(
            1,
            List.of(new Version(1, schema)),
            List.of(new Part(1_000_001, 1, 10, 900, List.of("-1.50"), List.of("7.00"), List.of())),
            List.of(new Segment(2, 1, 1700000000000L, 3, 60, true, false, List.of())),
            1,
            4,
            Set.of(2),
            0,
            null);
    Copy copy =
        new Copy(
            Content.empty(new Version(2, schema), 0),
            new Position("p0"),
            List.of(new KeyRange("5", null)),
            new Position("p1"),
            true,
            "cascade");
    Table table =
        new Table(
            1,
            name,
            new Alias("main_shop", "orders", Map.of("total", "total")),
            served,
            copy,
            null,
            1699999999000L,
            2,
            new Lineage(
                Set.of(name), Map.of("total", List.of("sum", "total")), Set.of("tax"), false));
    TableSchema masked = schema.masked(List.of(schema.column(2).hashed("print", "ab")));
    Content stored =
        new Content(
            0, List.of(new Version(1, masked)), List.of(), List.of(), 0, 3, Set.of(), 0, null);
    History history =
        new History(
            2,
            1,
            List.of(new Look(4, Look.Kind.ROWS, name, table.alias(), schema, 4, "")),
            stored,
            Map.of(4L, new Feed(1, 4, Feed.OPEN, 2, copy.content(), Map.of(2, 1), true, false)),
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
        false,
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
        false,
        dropped,
        new ServerIdentity("db1:3306", "server_id 7"));
  }

  @Test
  void readsFormatOne() {
    try (Storage storage = Storage.open(getClass().getResource("/format-1").toString() + "/..")) {
      assertThat(new CommitLog(storage.source("format-1")).latest()).contains(example());
    }
  }

  @Test
  void everyStateComesBackAndAPatchIsAsSmallAsItsChange() throws IOException {
    try (Storage storage = Storage.open(root.toUri().toString())) {
      CommitWriter writer = new CommitWriter(storage.source("s"));
      CommitLog log = new CommitLog(storage.source("s"));
      SourceState state = example();
      writer.commit(state, Map.of());
      Table first = state.table(1).orElseThrow();
      Table gone =
          first
              .withCopy(null)
              .withLineage(first.lineage().afterGap())
              .withServed(first.served().withDamage("lost").withOverlapThrough(5));
      for (int i = 0; i < 90; i++) {
        Table table = state.table(1).orElseThrow();
        Content content = table.served();
        DataFile file = new DataFile("block-" + i + ".csv", 20, -i, 1);
        Part part = new Part(500 - i, 1, 1, 20, List.of(), List.of(), List.of(file));
        table =
            table.withServed(
                content.withSegment(content.segments().get(0).plus(file, false)).plusPart(part));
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
      CommitWriter writer = new CommitWriter(storage.source("s"));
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
