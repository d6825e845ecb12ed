package io.combline.hive;

import static java.util.stream.Collectors.toSet;

import io.combline.core.model.ColumnType;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.NameRule;
import io.combline.core.model.Part;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TableSchema;
import io.combline.hive.sql.Field;
import io.combline.hive.sql.Guard;
import io.combline.hive.sql.Heading;
import io.combline.hive.sql.Layer;
import io.combline.hive.sql.Reduction;
import io.combline.hive.sql.Templates;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The views of one history, and of its table at one seqno. */
record HistoryViews(Namespace namespace, History history) {
  private static final ColumnType NUMBER = ColumnType.of(ColumnType.Kind.BIGINT);

  static final Heading.Entry OP =
      header(
          "op",
          ColumnType.of(ColumnType.Kind.STRING),
          "I, D, U with the columns that it sets, or T where all rows are replaced");
  static final Heading.Entry SEQNO = header("seqno", NUMBER, "The transaction");
  static final Heading.Entry ROW_ID =
      header("row_id", NUMBER, "The order within it; 0 for a copied row");
  private static final Heading.Entry COMMIT_TIME =
      header("commit_time", ColumnType.of(ColumnType.Kind.TIMESTAMP), "In UTC");

  private static Heading.Entry header(String name, ColumnType type, String comment) {
    return new Heading.Entry(new Field(0, false, name, type, type), comment);
  }

  /** None before the table has had rows. */
  List<SideView> all(String identity) {
    List<SideView> views = new ArrayList<>();
    for (HistoryEpoch epoch : history.rowsAt(Long.MAX_VALUE).stream().toList()) {
      SideView horizon = horizon(identity);
      views.add(horizon);
      history.stored().versions().forEach(version -> views.add(lines(horizon, version)));
      views.add(listing(identity, epoch));
    }
    return views;
  }

  private ViewName horizonName() {
    return new ViewName(namespace.database(), "h" + history.id() + "_horizon");
  }

  private ViewName linesName(SchemaVersion version) {
    return new ViewName(namespace.database(), "h" + history.id() + "_v" + version.number());
  }

  private SideView horizon(String identity) {
    Heading heading =
        new Heading(
            horizonName().toString(),
            "The history is whole from this seqno on",
            List.of(header("horizon", NUMBER, "")));
    return SideView.of(
        horizonName(),
        history.id(),
        SideView.Kind.HORIZON,
        // A purge changes the lines of several versions at once, as retention does.
        List.of(identity, history.horizon(), history.purgedSeqno()),
        () -> Map.of("heading", heading, "horizon", history.horizon()));
  }

  private SideView lines(SideView horizon, SchemaVersion version) {
    HistoryLayers layers = new HistoryLayers(namespace, history);
    List<Part> parts = history.stored().parts();
    Stream<Heading.Entry> fields =
        HistoryLayers.fields(version.schema()).stream()
            .map(field -> new Heading.Entry(field.stored(), ""));
    Heading heading =
        new Heading(
            linesName(version).toString(),
            "Changes to " + version.schema().name(),
            Stream.concat(Stream.of(OP, SEQNO, ROW_ID), fields).toList());
    Optional<String> damage = layers.damage();
    if (damage.isPresent()) {
      return SideView.failing(linesName(version), history.id(), heading, damage.get());
    }
    return SideView.of(
        linesName(version),
        history.id(),
        SideView.Kind.LINES,
        List.of(
            horizon.fingerprint(),
            layers.store(version, parts).partitions(),
            layers.changesOutline()),
        () ->
            Map.of(
                "heading",
                heading,
                "horizonToken",
                Guard.tokenOf(horizon.fingerprint()),
                "query",
                layers.lines(version, parts, "", layers.uncompactedFolders(version, false))));
  }

  private SideView listing(String identity, HistoryEpoch epoch) {
    ViewName name =
        new ViewName(
            epoch.publishedName().database(),
            epoch.publishedName().table() + NameRule.HISTORY_SUFFIX);
    TableSchema schema = epoch.requireSchema();
    Reduction query = query(epoch, "");
    List<Heading.Entry> columns = new ArrayList<>(List.of(OP, SEQNO, COMMIT_TIME, ROW_ID));
    Set<String> header = columns.stream().map(column -> column.field().name()).collect(toSet());
    PublishedName publishedName = epoch.publishedName();
    Map<String, String> names = new HashMap<>(publishedName.columns());
    Set<String> taken = new HashSet<>(names.values());
    names.replaceAll(
        (column, inHive) ->
            header.contains(inHive)
                ? String.valueOf(NameRule.columnNames(List.of(inHive), taken).get(inHive))
                : inHive);
    columns.addAll(
        LiveView.columns(
            new PublishedName(publishedName.database(), publishedName.table(), names),
            schema,
            query));
    Heading heading = new Heading(name.toString(), "Every change to " + epoch.name(), columns);
    return SideView.of(
        name,
        history.id(),
        SideView.Kind.HISTORY,
        List.of(identity, heading, query),
        () ->
            Map.of(
                "heading",
                heading,
                "query",
                query,
                "columns",
                schema.columns().size(),
                "transactions",
                namespace.qualified(Namespace.TRANSACTIONS)));
  }

  /** The statement for a view of the table as it stood at a seqno, at which it has rows. */
  String asOf(ViewName name, long seqno, Map<String, String> marks) {
    HistoryEpoch epoch = history.epochAt(seqno).orElseThrow();
    TableSchema schema = epoch.requireSchema();
    Reduction query =
        query(epoch, "seqno BETWEEN %d AND %d AND op <> 'T'".formatted(epoch.since(), seqno));
    return Templates.render(
        "as-of-view",
        Map.of(
            "heading",
                new Heading(
                    name.toString(),
                    schema.comment(),
                    LiveView.columns(epoch.publishedName(), schema, query)),
            "marks", marks,
            "query", query,
            "seqno", seqno,
            "horizonView", horizonName().toString()));
  }

  /** The lines of every version, in the columns of one epoch. */
  private Reduction query(HistoryEpoch epoch, String filter) {
    TableSchema schema = epoch.requireSchema();
    List<Field> fields = Reductions.shownFields(schema, history.stored());
    List<Layer> layers =
        history.stored().versions().stream()
            .map(
                version ->
                    new Layer(
                        linesName(version).toString(),
                        filter,
                        false,
                        Layer.map(fields, schema, version.schema(), UnaryOperator.identity())))
            .toList();
    return new Reduction(
        fields, schema.key(), history.partial(), Reductions.HEADER, List.of(), layers);
  }
}
