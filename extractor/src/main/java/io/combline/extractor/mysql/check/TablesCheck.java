package io.combline.extractor.mysql.check;

import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.Reference;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.SourceCatalog;
import io.combline.extractor.mysql.schema.TableTraits;
import io.combline.extractor.mysql.server.SqlFailures;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads the definitions of the selected tables and of the parents that cascade to them, and
 * collects what {@code check} has to report about them.
 */
final class TablesCheck {
  private static final Pattern PLAIN_KEYED =
      Pattern.compile("(?s)(?!.*SYSTEM VERSIONING).*\n  PRIMARY KEY .*\n\\) ENGINE=InnoDB.*");

  private final Map<TableName, List<ForeignKey>> cascades = new HashMap<>();
  private final Map<TableName, List<String>> columns = new HashMap<>();
  private final Set<TableName> unreadable = new TreeSet<>();
  private final Set<TableName> keyless = new TreeSet<>();
  private final Set<TableName> withGeneratedColumns = new HashSet<>();
  private final Set<TableName> withCharColumns = new HashSet<>();

  private final Map<TableName, String> broken = new TreeMap<>();
  private final List<TableSchema> unlogged = new ArrayList<>();

  TablesCheck(SourceCatalog catalog, List<TableName> selected) throws SQLException {

    Set<TableName> wanted = Set.copyOf(selected);
    Deque<TableName> toVisit = new ArrayDeque<>(selected);
    while (!toVisit.isEmpty()) {
      TableName table = toVisit.remove();
      if (!cascades.containsKey(table)) {
        List<ForeignKey> keys = visit(catalog, table, wanted.contains(table));
        cascades.put(table, keys);
        keys.forEach(key -> toVisit.add(key.parent()));
      }
    }
  }

  private List<ForeignKey> visit(SourceCatalog catalog, TableName table, boolean isSelected)
      throws SQLException {
    String definition = "";
    try {
      definition = catalog.definition(table).orElse("");
      if (definition.contains(" GENERATED ALWAYS AS ")) {
        withGeneratedColumns.add(table);
      }
      if (definition.contains(" char(")) {
        withCharColumns.add(table);
      }
      columns.put(table, SourceCatalog.columnNames(definition));

      if (isSelected && !PLAIN_KEYED.matcher(definition).matches()) {
        catalog.describe(table).ifPresent(this::note);
      }

    } catch (SQLException e) {
      if (SqlFailures.denied(e)) {
        unreadable.add(table);
      } else if (SqlFailures.isOfConnection(e)) {
        throw e;
      } else if (SqlFailures.isOfTable(e)) {
        broken.put(table, SqlFailures.cause(e));
      }
      // A table that is locked or broken holds up only its own copy.
    }
    return catalog.foreignKeys(table, definition).stream().filter(ForeignKey::cascades).toList();
  }

  private void note(TableSchema table) {
    if (table.key().isEmpty() && table.unlogged().isEmpty()) {
      keyless.add(table.name());
    }
    TableTraits.of(table).whyNotLogged().ifPresent(reason -> unlogged.add(table));
  }

  /** Returns the schemas of the selected tables and of the parents that cascade to them. */
  Set<String> schemas() {
    return cascades.keySet().stream()
        .map(TableName::schema)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  Set<TableName> unreadable() {
    return unreadable;
  }

  Set<TableName> keyless() {
    return keyless;
  }

  /** Returns the tables that the server cannot open, each with its error. */
  Map<TableName, String> broken() {
    return broken;
  }

  List<TableSchema> unlogged() {
    return unlogged;
  }

  List<ForeignKey> cascadingKeys(TableName table) {
    return cascades.getOrDefault(table, List.of());
  }

  boolean hasGeneratedColumns(TableName table) {
    return withGeneratedColumns.contains(table);
  }

  boolean hasCharColumns(TableName table) {
    return withCharColumns.contains(table);
  }

  /** Returns the cascading keys of all these tables, in a graph that can only be searched. */
  ForeignKeyGraph graph() {
    Map<TableName, List<Reference>> byParent = new HashMap<>();
    cascades.forEach(
        (child, keys) -> {
          for (ForeignKey key : keys) {
            List<Integer> referenced =
                SourceCatalog.idsOf(
                    key.parentColumns(), columns.getOrDefault(key.parent(), List.of()));
            byParent
                .computeIfAbsent(key.parent(), unused -> new ArrayList<>())
                .add(Reference.blocked(child, key, referenced, "it is only checked"));
          }
        });
    return new ForeignKeyGraph(byParent);
  }
}
