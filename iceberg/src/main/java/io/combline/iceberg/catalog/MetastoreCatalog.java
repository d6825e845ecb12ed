package io.combline.iceberg.catalog;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.hive.HiveTableOperations;
import org.apache.iceberg.hive.MetastoreUtil;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.LocationUtil;
import org.apache.thrift.TException;

/**
 * A Hive metastore as a catalog. Iceberg's {@code HiveCatalog} links only against Hive 3's client,
 * which cannot share a class path with Hive 4's JDBC driver. The commits are still Iceberg's own.
 */
final class MetastoreCatalog extends BaseMetastoreCatalog implements SupportsNamespaces {
  private interface Call<T> {
    T on(ThriftHiveMetastore.Client server) throws TException;
  }

  private final Configuration settings;
  private final Map<String, String> properties;
  private final MetastoreClient client;
  private final FileIO io;

  MetastoreCatalog(Map<String, String> configured, Configuration hadoop) {
    settings = new Configuration(hadoop);
    properties = new HashMap<>(configured);
    // The site's file has the settings for Kerberos.
    settings.addResource("hive-site.xml");
    MetastoreConf.setVar(
        settings, MetastoreConf.ConfVars.THRIFT_URIS, configured.get(CatalogProperties.URI));
    MetastoreConf.setLongVar(settings, MetastoreConf.ConfVars.THRIFT_CONNECTION_RETRIES, 1);
    MetastoreConf.setTimeVar(
        settings, MetastoreConf.ConfVars.CLIENT_CONNECT_RETRY_DELAY, 0, TimeUnit.SECONDS);
    MetastoreConf.setTimeVar(
        settings,
        MetastoreConf.ConfVars.CLIENT_SOCKET_TIMEOUT,
        CatalogConnection.TIMEOUT.toSeconds(),
        TimeUnit.SECONDS);
    io = CatalogUtil.loadFileIO(configured.get(CatalogProperties.FILE_IO_IMPL), configured, hadoop);
    try {
      client = new MetastoreClient(settings);
    } catch (MetaException e) {
      throw failure(e);
    }
    // The metastore compares columns by their places, and so would refuse to drop or move one.
    // The setting holds for this connection only.
    call(
        server -> {
          server.setMetaConf(
              MetastoreConf.ConfVars.DISALLOW_INCOMPATIBLE_COL_TYPE_CHANGES.getVarname(), "false");
          return true;
        });
    // Since Hive 4, the server compares and swaps by itself. The property tells every engine so.
    if (!call(server -> server.getVersion()).matches("[0-3]\\..*")) {
      properties.putIfAbsent(
          CatalogProperties.TABLE_DEFAULT_PREFIX + TableProperties.HIVE_LOCK_ENABLED, "false");
    }
  }

  private <T> T call(Call<T> call) {
    try {
      return client.run(unused -> call.on(client.calls()));
    } catch (org.apache.hadoop.hive.metastore.api.AlreadyExistsException e) {
      throw new AlreadyExistsException(e, "%s", e.getMessage());
    } catch (TException e) {
      throw failure(e);
    }
  }

  private static RuntimeException failure(TException e) {
    return new UncheckedIOException(new IOException(e));
  }

  private static String database(TableIdentifier table) {
    return table.namespace().level(0);
  }

  @Override
  protected Map<String, String> properties() {
    return properties;
  }

  @Override
  protected boolean isValidIdentifier(TableIdentifier table) {
    return table.namespace().length() == 1;
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return new HiveTableOperations(
        settings, client, io, null, "hive", database(table), table.name()) {};
  }

  @Override
  protected String defaultWarehouseLocation(TableIdentifier table) {
    return call(server -> server.get_database(database(table))).getLocationUri()
        + "/"
        + table.name();
  }

  /** Lists tables and views of every kind, since each takes up a name. */
  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    return call(server -> server.get_all_tables(namespace.level(0))).stream()
        .map(name -> TableIdentifier.of(namespace, name))
        .toList();
  }

  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    TableMetadata last = newTableOps(table).current();
    call(
        server -> {
          server.drop_table(database(table), table.name(), false);
          return true;
        });
    if (purge) {
      CatalogUtil.dropTableData(io, last);
    }
    return true;
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    call(
        server -> {
          Table table = client.getTable(new GetTableRequest(database(from), from.name()));
          table.setDbName(database(to));
          table.setTableName(to.name());
          MetastoreUtil.alterTable(client, database(from), from.name(), table);
          return true;
        });
  }

  @Override
  public void createNamespace(Namespace namespace, Map<String, String> metadata) {
    Database database = new Database(namespace.level(0), "", null, metadata);
    String warehouse = properties.get(CatalogProperties.WAREHOUSE_LOCATION);
    if (warehouse != null) {
      database.setLocationUri(
          LocationUtil.stripTrailingSlash(warehouse) + "/" + database.getName() + ".db");
    }
    call(
        server -> {
          server.create_database(database);
          return true;
        });
  }

  @Override
  public List<Namespace> listNamespaces(Namespace parent) {
    return call(server -> server.get_all_databases()).stream().map(Namespace::of).toList();
  }

  @Override
  public boolean namespaceExists(Namespace namespace) {
    return listNamespaces().contains(namespace);
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(Namespace namespace) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean dropNamespace(Namespace namespace) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean setProperties(Namespace namespace, Map<String, String> changed) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean removeProperties(Namespace namespace, Set<String> keys) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {
    client.close();
    io.close();
  }
}
