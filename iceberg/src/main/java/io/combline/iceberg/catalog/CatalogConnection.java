package io.combline.iceberg.catalog;

import io.combline.core.ComblineException;
import io.combline.core.util.HdfsAccess;
import io.combline.core.util.S3Access;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchIcebergTableException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.LocationUtil;

/** An open catalog of any type. Only {@link #cancel} may be called from another thread. */
public final class CatalogConnection implements AutoCloseable {
  /** A catalog that is silent for this long counts as down. */
  static final Duration TIMEOUT = Duration.ofMinutes(2);

  /** New tables are compressed as storage is, so that a load can copy its pages. */
  public static final String CODEC = "snappy";

  private static final Configuration HADOOP = hadoopSettings();

  private final IcebergSettings settings;
  private final Catalog catalog;
  private volatile boolean cancelled;

  private CatalogConnection(IcebergSettings settings) {
    this.settings = settings;
    Map<String, String> properties = timeouts(settings.property(CatalogProperties.URI));
    // For a REST catalog, Iceberg would first look for its own S3 client.
    properties.put(CatalogProperties.FILE_IO_IMPL, HadoopFileIO.class.getName());
    properties.put(
        CatalogProperties.TABLE_DEFAULT_PREFIX + TableProperties.PARQUET_COMPRESSION, CODEC);
    settings.catalog().forEach((key, value) -> properties.put(key, value.value()));
    this.catalog =
        is("hive")
            ? new MetastoreCatalog(properties, HADOOP)
            : CatalogUtil.buildIcebergCatalog(
                properties.getOrDefault("name", settings.target().name()), properties, HADOOP);
  }

  /**
   * Does some work on a new connection. Every failure of the catalog or its files is an outside
   * one.
   */
  public static <T> T with(IcebergSettings settings, Function<CatalogConnection, T> work) {
    try (CatalogConnection connection = new CatalogConnection(settings)) {
      return work.apply(connection);
    } catch (ComblineException e) {
      throw e;
    } catch (RuntimeException | LinkageError e) {
      if (isBug(e)) {
        throw e;
      }
      // The cause is left out, since its messages may hold a secret.
      throw ComblineException.outside(
          "Cannot use the Iceberg catalog of %s: %s\n%s"
              .formatted(settings.target().name(), describe(settings, e), fixFor(settings, e)),
          null);
    }
  }

  private static String fixFor(IcebergSettings settings, Throwable failure) {
    String key = "targets." + settings.target().name() + ".catalog";
    String causes =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList().toString();
    return causes.contains("software.amazon") || causes.contains("fs.s3a")
        ? S3Access.fixFor(causes, key + ".warehouse")
        : "Check that it is up, and the keys under " + key + ".";
  }

  /** Whether a failure is one that no catalog or file system reports. */
  public static boolean isBug(Throwable failure) {
    return failure instanceof NullPointerException
        || failure instanceof ClassCastException
        || failure instanceof IndexOutOfBoundsException;
  }

  private static Configuration hadoopSettings() {
    Configuration hadoop = new Configuration();
    HdfsAccess.OVERRIDES.forEach(hadoop::set);
    hadoop.set("fs.file.impl", AtomicLocalFileSystem.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    S3Access.OVERRIDES.forEach(hadoop::set);
    // Other engines and REST servers write S3's locations as s3://.
    hadoop.setIfUnset("fs.s3.impl", "org.apache.hadoop.fs.s3a.S3AFileSystem");
    return hadoop;
  }

  private static Map<String, String> timeouts(String uri) {
    Map<String, String> properties = new HashMap<>();
    String millis = Long.toString(TIMEOUT.toMillis());
    if (uri.startsWith("jdbc:")) {
      properties.put(
          "jdbc.socketTimeout",
          uri.startsWith("jdbc:postgresql:") ? Long.toString(TIMEOUT.toSeconds()) : millis);
    } else if (uri.startsWith("http")) {
      properties.put("rest.client.socket-timeout-ms", millis);
      properties.put("rest.client.connection-timeout-ms", millis);
      // The engine tries again, and tells the user why.
      properties.put("rest.client.max-retries", "1");
    }
    return properties;
  }

  /** Returns a failure and its root cause as one line without secrets. */
  public String describe(Throwable failure) {
    return describe(settings, failure);
  }

  private static String describe(IcebergSettings settings, Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String text = firstLine(failure);
    return settings.hideSecretsIn(
        text.contains(firstLine(root)) ? text : text + ": " + firstLine(root));
  }

  private static String firstLine(Throwable failure) {
    String message = failure instanceof LinkageError ? null : failure.getMessage();
    return Objects.requireNonNullElse(message, failure.toString()).lines().findFirst().orElse("");
  }

  private boolean is(String type) {
    return settings.catalogType().equals(type);
  }

  private SupportsNamespaces namespaceCatalog() {
    return (SupportsNamespaces) catalog;
  }

  public List<Namespace> namespaces() {
    requireNotCancelled();
    try {
      return namespaceCatalog().listNamespaces();
    } catch (NoSuchNamespaceException noFolderYet) {
      if (is("hadoop")) {
        return List.of();
      }
      throw noFolderYet;
    }
  }

  public void requireReachable() {
    namespaces();
  }

  /** Creates and deletes an empty file. */
  public void requireWritable(String folder) {
    String probe = LocationUtil.stripTrailingSlash(folder) + "/.probe-" + UUID.randomUUID();
    try (FileIO io = new HadoopFileIO(HADOOP)) {
      io.newOutputFile(probe).create().close();
      io.deleteFile(probe);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean namespaceExists(Namespace namespace) {
    return namespaceCatalog().namespaceExists(namespace);
  }

  public List<TableIdentifier> tables(Namespace namespace) {
    return catalog.listTables(namespace);
  }

  /**
   * Returns nothing if the name is free. Throws if something other than an Iceberg table has it.
   */
  public Optional<BaseTable> load(TableIdentifier name) {
    requireNotCancelled();
    try {
      // Iceberg takes a missing `files` or `history` for a metadata table, and REST then fails.
      if (MetadataTableType.from(name.name()) != null && !tables(name.namespace()).contains(name)) {
        return Optional.empty();
      }
      return Optional.of((BaseTable) catalog.loadTable(name));
    } catch (NoSuchIcebergTableException e) {
      throw foreign(name);
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }

  public static ComblineException foreign(TableIdentifier name) {
    return ComblineException.check(
        "%s exists, and Combline did not make it.\nRename or drop it, or give the target a `prefix`."
            .formatted(name));
  }

  /**
   * Begins a table, which nobody sees until its operations commit.
   *
   * @param folderSuffix keeps its folder apart from that of a table which has had its name
   */
  public BaseTransaction beginTable(
      TableIdentifier name, Schema schema, Map<String, String> properties, String folderSuffix) {
    createIfAbsent(name.namespace());
    Catalog.TableBuilder builder = catalog.buildTable(name, schema).withProperties(properties);
    Transaction begun = builder.createTransaction();
    // A REST server chooses the folder, and in a Hadoop catalog the folder is the name.
    if (is("hive") || is("jdbc")) {
      begun =
          builder.withLocation(begun.table().location() + "-" + folderSuffix).createTransaction();
    }
    return (BaseTransaction) begun;
  }

  private void createIfAbsent(Namespace namespace) {
    if (!namespaceExists(namespace)) {
      namespaceCatalog().createNamespace(namespace, new HashMap<>());
    }
  }

  /**
   * Whether a table is its folder. It then cannot be renamed, and a drop deletes all the folder.
   */
  public boolean namesAreFolders() {
    return is("hadoop");
  }

  public void rename(TableIdentifier from, TableIdentifier to) {
    createIfAbsent(to.namespace());
    catalog.renameTable(from, to);
  }

  /** Drops a table with its files. */
  public void drop(TableIdentifier name) {
    catalog.dropTable(name, !namesAreFolders());
  }

  /** Makes the work on this connection fail at its next row or table. */
  public void cancel() {
    cancelled = true;
  }

  public void requireNotCancelled() {
    if (cancelled) {
      throw ComblineException.outside("The batch was cancelled.", null);
    }
  }

  @Override
  public void close() {
    try {
      ((Closeable) catalog).close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
