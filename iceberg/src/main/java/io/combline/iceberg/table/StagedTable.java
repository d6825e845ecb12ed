package io.combline.iceberg.table;

import io.combline.core.ComblineException;
import io.combline.iceberg.catalog.CatalogConnection;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;

/**
 * A table whose updates stay in memory until {@link #commit} makes them one commit. That fails if
 * anyone has changed the table meanwhile. Iceberg's own transactions would apply the updates to the
 * changed table, and so apply a batch twice.
 */
public final class StagedTable implements AutoCloseable {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
          TableProperties.MANIFEST_MIN_MERGE_COUNT, "10",
          TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
              Long.toString(DataFileWriter.ROW_GROUP_BYTES));

  private final CatalogConnection catalog;
  private final TableIdentifier name;
  private final TableOperations real;
  private final @Nullable TableMetadata base;
  private final String filePrefix;
  private final Table table;

  /** The files to delete if no commit is tried. Iceberg writes manifests on several threads. */
  private final Queue<String> written = new ConcurrentLinkedQueue<>();

  private volatile TableMetadata staged;

  private StagedTable(
      CatalogConnection catalog,
      TableIdentifier name,
      TableOperations real,
      @Nullable TableMetadata base,
      TableMetadata start,
      String fileToken) {
    this.catalog = catalog;
    this.name = name;
    this.real = real;
    this.base = base;
    this.staged = start;
    this.filePrefix = OrphanFiles.prefix(fileToken, start.lastSequenceNumber());
    this.table = new BaseTable(new Operations(), name.toString());
  }

  public static StagedTable of(
      CatalogConnection catalog, TableIdentifier name, BaseTable table, String fileToken) {
    TableMetadata current = table.operations().current();
    return new StagedTable(catalog, name, table.operations(), current, current, fileToken);
  }

  /** Begins a new table, which appears with its rows at the commit. */
  public static StagedTable create(
      CatalogConnection catalog,
      TableIdentifier name,
      Schema schema,
      int format,
      String fileToken) {
    Map<String, String> properties = new HashMap<>(DEFAULTS);
    properties.put(TableProperties.FORMAT_VERSION, Integer.toString(format));
    BaseTransaction begun = catalog.beginTable(name, schema, properties, fileToken);
    TableMetadata start = begun.currentMetadata();
    if (catalog.namesAreFolders()
        && OrphanFiles.anyForeignIn(begun.underlyingOps().io(), start.location())) {
      throw CatalogConnection.foreign(name);
    }
    return new StagedTable(catalog, name, begun.underlyingOps(), null, start, fileToken);
  }

  /** Returns the table with the updates so far. An update's commit only stages it. */
  public Table table() {
    return table;
  }

  public TableMetadata metadata() {
    return staged;
  }

  void edit(UnaryOperator<TableMetadata.Builder> edit) {
    staged = edit.apply(TableMetadata.buildFrom(staged)).build();
  }

  public void requireNotCancelled() {
    catalog.requireNotCancelled();
  }

  /** Names a new data or delete file. */
  public OutputFile newFile(FileFormat format, PartitionSpec spec, @Nullable StructLike partition) {
    String file = format.addExtension(filePrefix + UUID.randomUUID());
    LocationProvider locations = table.locationProvider();
    String location =
        spec.isPartitioned()
            ? locations.newDataLocation(spec, partition, file)
            : locations.newDataLocation(file);
    written.add(location);
    return real.io().newOutputFile(location);
  }

  /**
   * Commits the updates together with some properties. After a failure the outcome may be unknown.
   */
  public void commit(Map<String, String> properties) {
    edit(builder -> builder.setProperties(properties));
    requireNotCancelled();
    // A Hadoop catalog alone would accept a commit whose rival's file has since been deleted.
    if (base != null
        && !base.metadataFileLocation().equals(real.refresh().metadataFileLocation())) {
      throw overtaken("");
    }
    // Even a refusal may answer a repeated request whose first try took effect, so the files stay.
    written.clear();
    try {
      real.commit(base == null ? null : real.current(), staged);
    } catch (CommitFailedException e) {
      throw overtaken(" " + catalog.describe(e));
    }
  }

  private ComblineException overtaken(String detail) {
    return ComblineException.outside(
        "Another process has changed or locked %s meanwhile.%s".formatted(name, detail), null);
  }

  @Override
  public void close() {
    CatalogUtil.deleteFiles(real.io(), written, "uncommitted", false);
  }

  private final class Operations implements TableOperations {
    @Override
    public TableMetadata current() {
      return staged;
    }

    @Override
    public TableMetadata refresh() {
      return staged;
    }

    @Override
    public void commit(TableMetadata before, TableMetadata after) {
      staged = after;
    }

    @Override
    public FileIO io() {
      return real.io();
    }

    @Override
    public String metadataFileLocation(String file) {
      String folder =
          staged.property(TableProperties.WRITE_METADATA_LOCATION, staged.location() + "/metadata");
      String location = LocationUtil.stripTrailingSlash(folder) + "/" + filePrefix + file;
      written.add(location);
      return location;
    }

    @Override
    public LocationProvider locationProvider() {
      return LocationProviders.locationsFor(staged.location(), staged.properties());
    }
  }
}
