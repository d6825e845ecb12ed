package io.combline.bridge.log;

import io.combline.bridge.dialect.BridgeDialect;
import io.combline.bridge.table.PresentTables;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.Source;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Knows the followed tables, and gives a sink what each record does to them. */
final class BridgedTables {
  /** DDL like this may change tables other than the one that its record names. */
  private static final Pattern ON_SEVERAL_TABLES =
      Pattern.compile("(?i)\\b(RENAME\\s+(?!COLUMN\\b)|EXCHANGE\\b)");

  /**
   * @param from the mark of the first record that the table's copy lacks
   */
  private record Followed(TableSchema schema, long from, RecordRows rows) {}

  private final BridgeDialect dialect;
  private final PresentTables catalog;
  private final Map<TableName, Followed> followed = new HashMap<>();

  /** The tables that were reported as lost, and have not been followed since. */
  private final Set<TableName> waiting = new HashSet<>();

  private final MovedKeys movedKeys = new MovedKeys();

  BridgedTables(BridgeDialect dialect, PresentTables catalog) {
    this.dialect = dialect;
    this.catalog = catalog;
  }

  void follow(TableSchema table, long from) {
    waiting.remove(table.name());
    followed.put(table.name(), new Followed(table, from, new RecordRows(table, movedKeys)));
  }

  void endTransaction() {
    movedKeys.clear();
  }

  void apply(SourceRecord record, ChangeSink sink) {
    Struct value = (Struct) record.value();
    Struct source = value.getStruct("source");
    String schema = source.getString(source.schema().field("schema") == null ? "db" : "schema");
    String table = Objects.requireNonNullElse(source.getString("table"), "");
    long mark = dialect.markOf(record);
    if (RecordKind.of(record) == RecordKind.DDL) {
      applyDdl(
          Objects.requireNonNullElse(value.getString("ddl"), ""),
          String.valueOf(schema),
          table,
          mark,
          sink);
    } else if (value.getString("op").equals("m")) {
      // A connector that reports no DDL gives a message for each end of the log that was asked for.
      compareWithCatalog(mark, sink);
    } else {
      TableName name = new TableName(schema, table);
      Followed known = followed.get(name);
      if (known != null && mark >= known.from() && known.schema().unlogged().isEmpty()) {
        known.rows().apply(record, sink).ifPresent(reason -> lose(name, reason, sink));
      }
    }
  }

  /**
   * @param tables the names that the record gives, joined by commas
   */
  private void applyDdl(String ddl, String schema, String tables, long mark, ChangeSink sink) {
    if (SimpleDdl.changesNoRow(ddl)) {
      return;
    }
    TableName name = new TableName(schema, tables);
    Followed known = followed.get(name);
    if (known != null && mark >= known.from() && known.schema().unlogged().isEmpty()) {
      if (SimpleDdl.truncates(ddl)) {
        sink.truncated(name);
        return;
      }
      Optional<TableSchema> altered = SimpleDdl.alter(ddl, known.schema(), catalog);
      if (altered.isPresent()) {
        sink.altered(name, altered.get());
        follow(altered.get(), known.from());
        return;
      }
    }
    Set<TableName> present = present();
    Set<TableName> touched = new TreeSet<>();
    Stream.concat(Stream.of(tables), Stream.of(tables.split(",")))
        .filter(one -> !one.isEmpty())
        .forEach(one -> touched.add(new TableName(schema, one)));
    if (tables.isEmpty() || ON_SEVERAL_TABLES.matcher(ddl).find()) {
      Stream.concat(present.stream(), followed.keySet().stream())
          .filter(one -> SimpleDdl.mentions(ddl, one.table()) || !present.contains(one))
          .forEach(touched::add);
    }
    for (TableName one : touched) {
      if (catalog.selects(one) && isReached(one, mark)) {
        replace(one, present, "the bridge cannot follow DDL that concerns it", sink);
      }
    }
  }

  private void compareWithCatalog(long mark, ChangeSink sink) {
    Set<TableName> present = present();
    Set<TableName> all = new TreeSet<>(present);
    all.addAll(followed.keySet());
    all.addAll(waiting);
    for (TableName name : all) {
      Followed known = followed.get(name);
      boolean differs =
          known == null
              ? !present.contains(name)
              : catalog
                  .describe(name)
                  .filter(now -> PresentTables.alike(now, known.schema()))
                  .isEmpty();
      boolean isNew = known == null && !waiting.contains(name);
      if ((differs || isNew) && isReached(name, mark)) {
        replace(name, present, "its definition changed", sink);
      }
    }
  }

  /** Returns false for a record that the table's copy includes already. */
  private boolean isReached(TableName name, long mark) {
    Followed known = followed.get(name);
    return known == null || mark >= known.from();
  }

  private Set<TableName> present() {
    return catalog.tables().stream().map(Source.Estimate::table).collect(Collectors.toSet());
  }

  private void replace(TableName name, Set<TableName> present, String reason, ChangeSink sink) {
    if (present.contains(name)) {
      lose(name, followed.containsKey(name) ? reason : "it is new", sink);
    } else {
      followed.remove(name);
      waiting.remove(name);
      sink.dropped(name);
    }
  }

  private void lose(TableName name, String reason, ChangeSink sink) {
    followed.remove(name);
    waiting.add(name);
    sink.lost(name, reason);
  }
}
