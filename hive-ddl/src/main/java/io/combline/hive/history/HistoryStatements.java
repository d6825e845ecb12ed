package io.combline.hive.history;

import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TableSchema;
import io.combline.hive.catalog.CatalogStatements;
import io.combline.hive.catalog.LineHeader;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.sql.FieldMapping;
import io.combline.hive.sql.HiveServerInfo;
import io.combline.hive.sql.MergeOnReadQuery;
import io.combline.hive.sql.StoredField;
import io.combline.hive.sql.TableScan;
import io.combline.hive.sql.Templates;
import io.combline.hive.views.HistoryScans;
import io.combline.hive.views.MergeOnReadQueries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Writes the statements that rewrite one history's lines. Each statement writes one new part. */
public final class HistoryStatements {
  private final Namespace namespace;
  private final History history;
  private final HistoryScans scans;
  private final Supplier<HiveServerInfo> server;

  public HistoryStatements(Namespace namespace, History history, Supplier<HiveServerInfo> server) {
    this.namespace = namespace;
    this.history = history;
    this.scans = new HistoryScans(namespace, history);
    this.server = server;
  }

  /** Returns a script that declares all that the statements read, and then runs them. */
  public String script(List<String> inserts) {
    List<String> all =
        new ArrayList<>(
            new CatalogStatements(namespace).declare(scans.storedTables(), server.get()));
    all.addAll(inserts);
    return Templates.render("history-script", Map.of("server", server.get(), "statements", all));
  }

  /** Whether the uncompacted changes have lines for a version. */
  public boolean hasUncompacted(SchemaVersion version) {
    return !scans.uncompacted(version, true).isEmpty();
  }

  /** Writes the lines of some parts together with the uncompacted changes. */
  public String append(SchemaVersion version, List<Part> parts, long newPart) {
    return insert(
        "history-append",
        version,
        newPart,
        Map.of("query", scans.lines(version, parts, "", scans.uncompacted(version, true))));
  }

  /** Writes those lines of some parts that are after a seqno. */
  public String linesAfter(SchemaVersion version, List<Part> parts, long seqno, long newPart) {
    return insert(
        "history-append",
        version,
        newPart,
        Map.of("query", scans.lines(version, parts, "seqno > " + seqno, List.of())));
  }

  /**
   * Writes the lines that make up the table's rows at a seqno, in the version of that seqno's
   * epoch.
   */
  public String survivors(HistoryEpoch epoch, long seqno, List<Part> parts, long newPart) {
    TableSchema schema = epoch.requireSchema();
    String condition = "seqno BETWEEN %d AND %d AND op <> 'T'".formatted(epoch.since(), seqno);
    boolean partial = history.partial() && !schema.key().isEmpty();
    return insert(
        "history-survivors",
        history.layoutOf(schema).orElseThrow(),
        newPart,
        Map.of(
            "query",
            query(schema, HistoryScans.fields(schema), parts, condition, partial),
            "columns",
            schema.columns().size()));
  }

  /**
   * Writes a version's lines without the rows and columns that are gone in an epoch. The epoch must
   * have the same key.
   */
  public String purge(HistoryEpoch epoch, SchemaVersion version, long newPart) {
    TableSchema schema = epoch.requireSchema();
    List<Part> parts = history.stored().parts();
    List<StoredField> key =
        HistoryScans.fields(schema).stream()
            .filter(field -> schema.key().contains(field.columnId()))
            .toList();
    TablePartitions stored = scans.baseOf(version, parts);
    List<FieldMapping> kept =
        HistoryScans.fields(version.schema()).stream()
            .map(
                field ->
                    new FieldMapping(field, schema.has(field.columnId()) ? field : null, null, 0))
            .toList();
    TableScan own =
        new TableScan(
            namespace.qualified(stored.table().name()),
            MergeOnReadQueries.listed(stored),
            false,
            kept);
    return insert(
        "history-purge",
        version,
        newPart,
        Map.of(
            "query",
            query(schema, key, parts, "op <> 'T'", false),
            "own",
            own,
            "since",
            epoch.since()));
  }

  private MergeOnReadQuery query(
      TableSchema schema,
      List<StoredField> fields,
      List<Part> parts,
      String condition,
      boolean partial) {
    List<TableScan> all =
        history.stored().versions().stream()
            .map(version -> scans.baseOf(version, parts))
            .filter(stored -> !stored.ids().isEmpty())
            .map(stored -> scans.compacted(stored, condition, fields, schema))
            .toList();
    return new MergeOnReadQuery(fields, schema.key(), partial, LineHeader.NAMES, List.of(), all);
  }

  private String insert(
      String template, SchemaVersion version, long newPart, Map<String, ?> variables) {
    Map<String, Object> all = new HashMap<>(variables);
    all.put("table", namespace.qualified(scans.baseOf(version, List.of()).table().name()));
    all.put("part", newPart);
    return Templates.render(template, all);
  }
}
