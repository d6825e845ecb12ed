package io.combline.hive.views;

import static java.util.stream.Collectors.toSet;

import io.combline.core.model.ColumnType;
import io.combline.core.model.History;
import io.combline.core.model.HistoryColumns;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.NameRule;
import io.combline.core.model.Part;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TableSchema;
import io.combline.hive.catalog.LineHeader;
import io.combline.hive.catalog.MetastoreText;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.sql.CutGuard;
import io.combline.hive.sql.KeyPeriod;
import io.combline.hive.sql.MergeOnReadQuery;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableDeclaration;
import io.combline.hive.sql.TableScan;
import io.combline.hive.sql.Templates;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Builds the views of one history, and the view of its table as of one seqno. */
public record HistoryViews(Namespace namespace, History history) {
  private static final TableDeclaration.DeclaredColumn CHANGE_OP =
      LineHeader.column("op", ColumnType.of(ColumnType.Kind.STRING), "insert, update or delete");

  /** Returns the views, of which there are none until the table has had rows. */
  public List<SideView> all(String identity) {
    List<SideView> views = new ArrayList<>();
    for (HistoryEpoch epoch : history.rowsAt(Long.MAX_VALUE).stream().toList()) {
      SideView horizon = horizon(identity);
      views.add(horizon);
      history.stored().versions().forEach(version -> views.add(lines(horizon, version)));
      views.add(listing(identity, epoch));
      views.add(changes(horizon, epoch));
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
    TableDeclaration declaration =
        new TableDeclaration(
            horizonName().toString(),
            "The history is whole from this seqno on",
            List.of(LineHeader.column("horizon", LineHeader.NUMBER, "")));
    return SideView.of(
        horizonName(),
        history.id(),
        SideView.Kind.HORIZON,
        // A purge changes the lines of several versions at once, as retention does. So it too
        // changes this fingerprint, which the views of all versions check.
        List.of(identity, history.horizon(), history.purgedSeqno()),
        () -> Map.of("declaration", declaration, "horizon", history.horizon()));
  }

  private SideView lines(SideView horizon, SchemaVersion version) {
    HistoryScans scans = new HistoryScans(namespace, history);
    List<Part> parts = history.stored().parts();
    Stream<TableDeclaration.DeclaredColumn> fields =
        HistoryScans.fields(version.schema()).stream()
            .map(field -> new TableDeclaration.DeclaredColumn(field.stored(), ""));
    TableDeclaration declaration =
        new TableDeclaration(
            linesName(version).toString(),
            "Changes to " + version.schema().name(),
            Stream.concat(Stream.of(LineHeader.OP, LineHeader.SEQNO, LineHeader.ROW_ID), fields)
                .toList());
    Optional<String> damage = scans.damage();
    if (damage.isPresent()) {
      return SideView.failing(linesName(version), history.id(), declaration, damage.get());
    }
    return SideView.of(
        linesName(version),
        history.id(),
        SideView.Kind.LINES,
        List.of(horizon.fingerprint(), scans.baseOf(version, parts).ids(), scans.changesOutline()),
        () ->
            Map.of(
                "declaration",
                declaration,
                "horizonToken",
                CutGuard.tokenOf(horizon.fingerprint()),
                "query",
                scans.lines(version, parts, "", scans.uncompacted(version, false))));
  }

  /** Builds the {@code __history} view. */
  private SideView listing(String identity, HistoryEpoch epoch) {
    ViewName name = suffixed(epoch, NameRule.HISTORY_SUFFIX);
    TableSchema schema = epoch.requireSchema();
    MergeOnReadQuery query = query(epoch, "");
    List<TableDeclaration.DeclaredColumn> header =
        List.of(LineHeader.OP, LineHeader.SEQNO, LineHeader.COMMIT_TIME, LineHeader.ROW_ID);
    TableDeclaration declaration =
        new TableDeclaration(
            name.toString(), "Every change to " + epoch.name(), columns(header, epoch, query));
    return SideView.of(
        name,
        history.id(),
        SideView.Kind.HISTORY,
        List.of(identity, declaration, query),
        () ->
            Map.of(
                "declaration",
                declaration,
                "query",
                query,
                "columns",
                schema.columns().size(),
                "transactions",
                namespace.qualified(Namespace.TRANSACTIONS)));
  }

  /** Builds the {@code __changes} view. */
  private SideView changes(SideView horizon, HistoryEpoch epoch) {
    ViewName name = suffixed(epoch, NameRule.CHANGES_SUFFIX);
    MergeOnReadQuery query = query(epoch, "");
    List<KeyPeriod> periods =
        new KeyPeriods(history, HistoryColumns.of(history, epoch), this::linesName).all();
    List<TableDeclaration.DeclaredColumn> header =
        List.of(CHANGE_OP, LineHeader.SEQNO, LineHeader.COMMIT_TIME);
    TableDeclaration declaration =
        new TableDeclaration(
            name.toString(), "Each changed row of " + epoch.name(), columns(header, epoch, query));
    return SideView.of(
        name,
        history.id(),
        SideView.Kind.CHANGES,
        List.of(horizon.fingerprint(), declaration, periods),
        () ->
            Map.of(
                "declaration",
                declaration,
                "query",
                query,
                "periods",
                periods,
                "horizon",
                history.horizon(),
                "horizonToken",
                CutGuard.tokenOf(horizon.fingerprint()),
                "transactions",
                namespace.qualified(Namespace.TRANSACTIONS)));
  }

  private static ViewName suffixed(HistoryEpoch epoch, String suffix) {
    return new ViewName(epoch.publishedName().database(), epoch.publishedName().table() + suffix);
  }

  /** Declares a header and then a query's fields, which are renamed if they have its names. */
  private static List<TableDeclaration.DeclaredColumn> columns(
      List<TableDeclaration.DeclaredColumn> header, HistoryEpoch epoch, MergeOnReadQuery query) {
    Set<String> taken = header.stream().map(column -> column.field().name()).collect(toSet());
    PublishedName names = NameRule.afterHeader(epoch.publishedName(), taken);
    List<TableDeclaration.DeclaredColumn> columns = new ArrayList<>(header);
    columns.addAll(LiveView.columns(names, epoch.requireSchema(), query));
    return columns;
  }

  /**
   * Returns the statement for a view of the table as it was at a seqno. The history must have rows
   * for that seqno.
   */
  public String asOf(ViewName name, long seqno, Map<String, String> marks, MetastoreText text) {
    HistoryEpoch epoch = history.epochAt(seqno).orElseThrow();
    TableSchema schema = epoch.requireSchema();
    MergeOnReadQuery query =
        query(epoch, "seqno BETWEEN %d AND %d AND op <> 'T'".formatted(epoch.since(), seqno));
    return Templates.render(
        "as-of-view",
        Map.of(
            "declaration",
                text.fit(
                    new TableDeclaration(
                        name.toString(),
                        schema.comment(),
                        LiveView.columns(epoch.publishedName(), schema, query))),
            "marks", marks,
            "query", query,
            "seqno", seqno,
            "horizonView", horizonName().toString()));
  }

  /** Returns a query for the lines of every version, in the columns of one epoch. */
  private MergeOnReadQuery query(HistoryEpoch epoch, String filter) {
    TableSchema schema = epoch.requireSchema();
    List<StoredField> fields = MergeOnReadQueries.shownFields(schema, history.stored());
    List<TableScan> scans =
        history.stored().versions().stream()
            .map(
                version ->
                    new TableScan(
                        linesName(version).toString(),
                        filter,
                        false,
                        TableScan.map(fields, schema, version.schema(), UnaryOperator.identity())))
            .toList();
    return new MergeOnReadQuery(
        fields, schema.key(), history.partial(), LineHeader.NAMES, List.of(), scans);
  }
}
