package io.combline.hive;

import io.combline.core.Content;
import io.combline.core.Feed;
import io.combline.core.History;
import io.combline.core.Part;
import io.combline.core.Segment;
import io.combline.core.TableSchema;
import io.combline.core.Version;
import io.combline.hive.StoredTable.Role;
import io.combline.hive.sql.Field;
import io.combline.hive.sql.Layer;
import io.combline.hive.sql.Reduction;
import io.combline.hive.sql.Templates;
import io.combline.hive.sql.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Says where a history's lines are: in its parts, and in the files that it is fed. */
record HistoryLayers(Namespace namespace, History history) {
  /** Its own tables, and those of its feeds. */
  List<Store> stores() {
    return Stream.concat(
            history.stored().versions().stream()
                .map(version -> store(version, history.stored().parts())),
            history.feeds().values().stream()
                .flatMap(feed -> Store.of(feed.tableId(), feed.content()).stream()))
        .toList();
  }

  /** Which of the files that it reads is lost or altered, if any is. */
  Optional<String> damage() {
    return Stream.concat(
            Stream.of(history.stored()), history.feeds().values().stream().map(Feed::content))
        .flatMap(content -> Stream.ofNullable(content.damage()))
        .findFirst();
  }

  /** A version's table, with those of the parts that are its own. */
  Store store(Version version, List<Part> parts) {
    return new Store(
        new StoredTable(history.id(), version.number(), Role.BASE),
        version.schema(),
        parts.stream().filter(part -> part.version() == version.number()).map(Part::id).toList(),
        true);
  }

  /** Some parts' lines, with these fields of a schema. */
  Layer compacted(Store store, String condition, List<Field> fields, TableSchema schema) {
    return new Layer(
        namespace.qualified(store.table().name()),
        Reductions.listed(store) + (condition.isEmpty() ? "" : " AND " + condition),
        false,
        Layer.map(fields, schema, store.schema(), UnaryOperator.identity()));
  }

  /** A version's lines as they are, from its parts and from further layers. */
  Reduction lines(Version version, List<Part> parts, String condition, List<Layer> more) {
    List<Field> fields = fields(version.schema());
    Layer own = compacted(store(version, parts), condition, fields, version.schema());
    return new Reduction(
        fields,
        List.of(),
        false,
        Reductions.HEADER,
        List.of(),
        Stream.concat(Stream.of(own), more.stream()).toList());
  }

  static List<Field> fields(TableSchema schema) {
    return Field.all(schema, column -> true);
  }

  /**
   * The lines of a version that are not yet compacted.
   *
   * @param exactly whether to read only the segments that there are now
   */
  List<Layer> fed(Version layout, boolean exactly) {
    List<Layer> layers = new ArrayList<>();
    for (Feed feed : history.feeds().values()) {
      Function<Store, String> segments =
          exactly ? Reductions::listed : store -> Reductions.unmerged(feed.content());
      if (feed.opening() && fits(feed, feed.openingContent().schema(), layout)) {
        layers.addAll(opening(feed, layout, segments));
      }
      for (Store store :
          Store.of(feed.tableId(), feed.content().withVersions(feed.laterVersions()))) {
        if (store.table().role() == Role.STAGING
            && fits(feed, store.schema(), layout)
            && !(exactly && store.partitions().isEmpty())) {
          String filter =
              segments.apply(store)
                  + " AND seqno > "
                  + feed.since()
                  + (feed.ended() ? " AND seqno <= " + feed.until() : "");
          layers.add(
              new Layer(
                  namespace.qualified(store.table().name()),
                  filter,
                  true,
                  byPlace(layout, store.schema())));
        }
      }
    }
    return layers;
  }

  private static boolean fits(Feed feed, TableSchema schema, Version layout) {
    return feed.translate(schema).storedLike(layout.schema());
  }

  private List<Layer> opening(Feed feed, Version layout, Function<Store, String> segments) {
    Content content = feed.openingContent();
    Reduction rows =
        Reductions.of(
            namespace,
            feed.tableId(),
            content,
            fields(content.schema()),
            store -> segments.apply(store) + " AND seqno <= " + feed.since());
    Map<String, ?> variables = Map.of("query", rows, "seqno", feed.since());
    Layer opening =
        new Layer(
            Templates.render("history-opening", variables),
            "",
            false,
            byPlace(layout, content.schema()));
    if (!feed.supersedes()) {
      return List.of(opening);
    }
    List<Value> nulls =
        fields(layout.schema()).stream().map(field -> new Value(field, null, null, 0)).toList();
    return List.of(
        opening, new Layer(Templates.render("history-emptied", variables), "", false, nulls));
  }

  /** The table's fields and the history's differ only in their ids. */
  private static List<Value> byPlace(Version layout, TableSchema ofTable) {
    List<Field> from = fields(ofTable);
    List<Field> to = fields(layout.schema());
    return IntStream.range(0, to.size())
        .mapToObj(i -> new Value(to.get(i), from.get(i), null, 0))
        .toList();
  }

  /** All that {@link #fed} depends on, unless it reads exactly. */
  List<?> feedOutline() {
    return history.feeds().values().stream()
        .map(
            feed ->
                List.of(
                    feed.since(),
                    feed.until(),
                    feed.opening(),
                    feed.content().mergedSegment(),
                    feed.content().versions().stream().map(Version::number).toList(),
                    feed.opening()
                        && feed.content().segments().stream().anyMatch(Segment::partial)))
        .toList();
  }
}
