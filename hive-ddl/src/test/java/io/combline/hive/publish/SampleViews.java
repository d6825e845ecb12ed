package io.combline.hive.publish;

import static java.util.stream.Collectors.toMap;

import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.LineStatistics;
import io.combline.core.model.Part;
import io.combline.core.model.SourceState;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeEncoding;
import io.combline.core.model.UncompactedChanges;
import io.combline.hive.Schemas;
import io.combline.hive.States;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.sql.HiveServerInfo;
import io.combline.hive.views.DesiredCatalog;
import io.combline.hive.views.LiveView;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** States that between them take every branch of the views' templates, and their statements. */
final class SampleViews {
  static final Namespace NAMESPACE = new Namespace("main", URI.create("hdfs://nn/main"));

  private static final List<String> BEFORE =
      List.of(
          "a INT #1",
          "b TIMESTAMP #2",
          "c DOUBLE #3",
          "d BINARY #4",
          "e STRING #5",
          "gone INT #6",
          "f DECIMAL(5,2) #7",
          "g DATE #8",
          "h INT #9",
          "i BINARY #10",
          "op INT #11");

  /** Drops a column, widens some, and adds one with each kind of default. */
  private static final List<String> AFTER =
      List.of(
          "a BIGINT #1",
          "b TIMESTAMP #2",
          "c DOUBLE #3",
          "d BINARY #4",
          "e STRING #5",
          "j INT #12",
          "f DECIMAL(9,3) #7",
          "g TIMESTAMP #8",
          "h STRING #9",
          "i BINARY #10",
          "op INT #11",
          "k BINARY #13 =AAE=",
          "l BOOLEAN #14 =true",
          "m DOUBLE #15 =-0.0",
          "n STRING #16 =it's  (  \0" + "1 )",
          "o TIMESTAMP #17 =2020-01-02 03:04:05",
          "q DATE #19 =1582-10-10",
          "r DATE #20 =2020-01-02",
          "p DATE #18 =0000-00-00");

  private SampleViews() {}

  /**
   * Returns the states that several tables go through: with a simple key, a key of several types or
   * none, with many columns, and with many parts.
   */
  static List<List<SourceState>> lives() {
    return List.of(
        life(1, 0, TimeEncoding.TEXT),
        life(5, 0, TimeEncoding.MICROS),
        life(0, 0, TimeEncoding.MICROS),
        life(1, 200, TimeEncoding.MICROS),
        inManyParts(1),
        inManyParts(0));
  }

  /** Inserts arrive above the parts' keys, and then a delete among them. */
  private static List<SourceState> inManyParts(int keyColumns) {
    States source = new States("main");
    long id = source.create(schema(BEFORE, keyColumns, 0));
    source.change(id, files -> files.withParts(States.partsOfTenKeys(6)));
    source.commit();
    for (LineStatistics lines :
        List.of(new LineStatistics(false, true, 70), new LineStatistics(false, false, 45))) {
      source.stage(id, lines);
      source.commit();
    }
    return List.copyOf(source.history.values());
  }

  private static List<SourceState> life(int keyColumns, int moreColumns, TimeEncoding times) {
    States source = new States("main");
    source.useTimes(times);
    long id = source.create(schema(BEFORE, keyColumns, moreColumns));
    source.commit();
    source.stage(id, 1, false);
    source.commit();
    source.merged(source.planMerge(id), 1);
    keepHistory(source, id, false);
    source.commit();
    source.stage(id, 1, false);
    source.commit();
    source.alter(id, schema(AFTER, keyColumns, moreColumns));
    source.stage(id, 1, false);
    source.change(id, files -> files.plusRawColumns(Set.of(2, 18)));
    source.commit();
    source.stage(id, 1, keyColumns > 0);
    keepHistory(source, id, true);
    source.commit();
    source.truncate(id);
    source.stage(id, 1, keyColumns > 0);
    source.commit();
    source.histories.clear();
    source.change(id, files -> files.withDamage("a part is lost"));
    source.commit();
    source.truncate(id);
    source.dropAndKeep(id);
    source.commit();
    return List.copyOf(source.history.values());
  }

  private static TableSchema schema(List<String> columns, int keyColumns, int moreColumns) {
    return Schemas.of(
        "order",
        Stream.concat(
                IntStream.range(0, columns.size())
                    .mapToObj(i -> (i < keyColumns ? "*" : "") + columns.get(i)),
                IntStream.range(100, 100 + moreColumns).mapToObj(i -> "x" + i + " INT #" + i))
            .toArray(String[]::new));
  }

  private static void keepHistory(States source, long id, boolean supersedes) {
    TableFileSet files = source.fileSet(id);
    HistoryEpoch epoch =
        new HistoryEpoch(
            1,
            HistoryEpoch.Kind.ROWS,
            files.schema().name(),
            source.table(id).publishedName(),
            files.schema(),
            1,
            "");
    Map<Integer, Integer> sameIds = IntStream.range(1, 300).boxed().collect(toMap(i -> i, i -> i));
    History history =
        History.empty(99, id, epoch, 0)
            .withUncompacted(
                new UncompactedChanges(
                    id,
                    1,
                    supersedes ? 9 : UncompactedChanges.OPEN,
                    1,
                    files,
                    sameIds,
                    true,
                    supersedes));
    Part part = new Part(98, 1, 1, 0, List.of(), List.of(), List.of());
    if (supersedes) {
      TableSchema otherKey = files.schema().reshaped(files.schema().columns(), List.of(2));
      HistoryEpoch earlier =
          new HistoryEpoch(0, epoch.kind(), epoch.name(), epoch.publishedName(), otherKey, 0, "");
      history = history.withEpochs(List.of(earlier, epoch));
    }
    source.histories.put(99L, history.withStored(history.stored().plusPart(part)));
  }

  /**
   * Renders every view of every state, and a transition view to each live view from the state
   * before.
   */
  static List<String> statements(List<SourceState> life) {
    ViewStatements statements = new ViewStatements(NAMESPACE);
    HiveServerInfo server = new HiveServerInfo(4, false, false);
    List<String> all = new ArrayList<>();
    DesiredCatalog before = DesiredCatalog.of(NAMESPACE, life.get(0));
    for (SourceState state : life) {
      DesiredCatalog catalog = DesiredCatalog.of(NAMESPACE, state);
      for (LiveView view : catalog.views().values()) {
        all.add(statements.liveView(view, catalog, server));
        if (!view.failing()) {
          all.add(statements.transition(before.views().get(view.name()), view, catalog, server));
        }
      }
      catalog
          .sideViews()
          .values()
          .forEach(view -> all.add(statements.sideView(view, catalog, server)));
      before = catalog;
    }
    return all;
  }
}
