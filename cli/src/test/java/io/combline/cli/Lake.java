package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.assertj.core.api.SoftAssertions;

/**
 * An Iceberg catalog, read with Iceberg's own reader and none of Combline's code.
 *
 * @param catalog the properties with which the test reaches it
 * @param port the one by which Combline reaches it, which may be a relay's
 */
record Lake(Map<String, String> catalog, int serverPort, int port, String prefix, int format)
    implements TestTarget {
  private static final Configuration HADOOP = new Configuration();
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

  /** Returns a JDBC catalog in a new database of PostgreSQL's, with its files on the local disk. */
  static Lake jdbc(int format) {
    return jdbc(format, newWarehouse());
  }

  static Lake jdbc(int format, String warehouse) {
    Database server = Mart.postgres().server();
    String database = Project.uniqueName("lake");
    Mart.postgres().execute("CREATE DATABASE " + database);
    return new Lake(
        Map.of(
            "type",
            "jdbc",
            "uri",
            server.jdbcUrl() + database,
            "jdbc.user",
            server.user(),
            "warehouse",
            warehouse),
        server.port(),
        server.port(),
        "",
        format);
  }

  static Lake hadoop(int format) {
    return new Lake(Map.of("type", "hadoop", "warehouse", newWarehouse()), 0, 0, "", format);
  }

  static String newWarehouse() {
    return "file:" + TestServers.newFolder("lake").toAbsolutePath();
  }

  @Override
  public String name() {
    return "lake";
  }

  @Override
  public String keys() {
    String properties =
        catalog.entrySet().stream()
            .map(
                one ->
                    "%s: '%s'"
                        .formatted(
                            one.getKey(), one.getValue().replace("1:" + serverPort, "1:" + port)))
            .sorted()
            .collect(Collectors.joining(", "));
    return "type: iceberg, catalog: {%s}, prefix: '%s', format: %d"
        .formatted(properties, prefix, format);
  }

  @Override
  public Lake through(Relay relay) {
    return new Lake(catalog, serverPort, relay.port(), prefix, format);
  }

  @Override
  public boolean isInMidBatch(String sent) {
    return sent.contains("UPDATE iceberg_tables");
  }

  /** Does some work on a new connection. */
  <T> T with(Function<Catalog, T> work) {
    Catalog opened = CatalogUtil.buildIcebergCatalog(name(), catalog, HADOOP);
    try (Closeable closed = (Closeable) opened) {
      return work.apply(opened);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  <T> T withTable(String table, Function<Table, T> work) {
    return with(opened -> work.apply(opened.loadTable(TableIdentifier.parse(table))));
  }

  void change(String table, Consumer<Table> work) {
    withTable(
        table,
        loaded -> {
          work.accept(loaded);
          return loaded;
        });
  }

  static <T> List<T> all(CloseableIterable<T> items) {
    try (items) {
      return StreamSupport.stream(items.spliterator(), false).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<Record> rows(Table table) {
    return all(IcebergGenerics.read(table).build());
  }

  @Override
  public List<String> column(String table, String column) {
    return withTable(table, Lake::rows).stream().map(row -> text(row.getField(column))).toList();
  }

  private static String text(Object value) {
    if (value instanceof ByteBuffer bytes) {
      return HexFormat.of().withUpperCase().formatHex(ByteBuffers.toByteArray(bytes));
    }
    return value instanceof LocalDateTime time ? TIME.format(time) : Objects.toString(value, null);
  }

  /** Reads as the manual says: the snapshots that one read of the positions names. */
  @Override
  public BankReader readBank(String schema) {
    String positions = schema.substring(0, schema.indexOf('_')) + "__combline.positions";
    return new BankReader() {
      @Override
      public List<String> sums() {
        return with(
            opened -> {
              Map<Object, Record> rows = new HashMap<>();
              rows(opened.loadTable(TableIdentifier.parse(positions)))
                  .forEach(row -> rows.put(row.getField("table_name"), row));
              long saved = balance(opened, rows.get(schema + ".savings"));
              return List.of(
                  Long.toString(saved + balance(opened, rows.get(schema + ".checking"))),
                  Long.toString(saved));
            });
      }

      @Override
      public void close() {}
    };
  }

  private static long balance(Catalog opened, Record position) {
    assertThat(position.getField("state")).isEqualTo("current");
    Table table = opened.loadTable(TableIdentifier.parse((String) position.getField("table_name")));
    return all(
            IcebergGenerics.read(table)
                .useSnapshot((Long) position.getField("snapshot_id"))
                .select("balance")
                .build())
        .stream()
        .mapToLong(row -> (Long) row.getField("balance"))
        .sum();
  }

  @Override
  public String identityOf(String table) {
    return withTable(table, loaded -> loaded.uuid().toString());
  }

  /** The catalog has only their count, so this returns its record unless that is zero. */
  @Override
  public List<List<String>> conflicts(String schema) {
    String summary =
        withTable(
            schema.substring(0, schema.indexOf('_')) + "__combline.positions",
            table -> table.properties().get("combline.source"));
    return summary.contains("\"conflicts\":0,") ? List.of() : List.of(List.of(summary));
  }

  @Override
  public List<String> tables(String source) {
    return allTables(source).stream()
        .filter(name -> !name.matches("[^.]*__(dropped|combline)\\..*"))
        .toList();
  }

  List<String> allTables(String source) {
    return with(
        opened ->
            ((SupportsNamespaces) opened)
                .listNamespaces().stream()
                    .filter(namespace -> namespace.toString().startsWith(prefix + source))
                    .flatMap(namespace -> opened.listTables(namespace).stream())
                    .map(TableIdentifier::toString)
                    .toList());
  }

  @Override
  public void assertEqual(List<Copies.Pair> pairs) {
    assertThat(pairs).isNotEmpty();
    SoftAssertions softly = new SoftAssertions();
    with(opened -> {
          for (Copies.Pair pair : pairs) {
            softly
                .assertThat(differences(pair, opened.loadTable(TableIdentifier.parse(pair.view()))))
                .as("%s", pair)
                .isEmpty();
          }
          return softly;
        })
        .assertAll();
  }

  private static List<String> differences(Copies.Pair pair, Table table) {
    assertThat(all(table.newScan().planFiles()).stream().flatMap(file -> file.deletes().stream()))
        .allMatch(deletes -> deletes.content() == FileContent.POSITION_DELETES);
    List<String> names = table.schema().columns().stream().map(Types.NestedField::name).toList();
    return differences(
        pair,
        names,
        table.schema().columns().stream().map(field -> field.type().toString()).toList(),
        rows(table).stream()
            .map(row -> names.stream().map(name -> text(row.getField(name))).toList())
            .toList());
  }

  /** Returns how the texts that some reader gives differ from the source's table. */
  static List<String> differences(
      Copies.Pair pair, List<String> names, List<String> types, List<List<String>> rows) {
    List<List<String>> declared = pair.schema().columns(pair.table());
    assertThat(names.subList(declared.size(), names.size()))
        .as("%s", pair)
        .allMatch(raw -> raw.endsWith("__raw"));
    Copies.assertNamed(pair, declared, names);
    return Copies.differencesOfRows(
        new Copies.Shape(
            pair,
            names,
            types.stream().map(type -> type.replaceAll("\\(.*", "")).toList(),
            List.of()),
        rows.stream()
            .map(
                row ->
                    IntStream.range(0, declared.size())
                        .mapToObj(i -> valueOrRaw(row, i, names))
                        .toList())
            .toList());
  }

  private static String valueOrRaw(List<String> row, int place, List<String> names) {
    int raw = names.indexOf(names.get(place) + "__raw");
    return raw < 0 || row.get(raw) == null ? row.get(place) : row.get(raw);
  }

  @Override
  public String toString() {
    return catalog.get("type") + ", format " + format;
  }
}
