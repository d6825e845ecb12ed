package io.combline.iceberg.catalog;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.iceberg.ClientPool;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TCompactProtocol;

/**
 * Hive 4's metastore client, limited to the calls that a Hive 3 server has too. It is also
 * Iceberg's pool of clients, with itself as the only one.
 */
final class MetastoreClient extends HiveMetaStoreClient
    implements ClientPool<IMetaStoreClient, TException> {
  private final ThriftHiveMetastore.Client calls;

  MetastoreClient(Configuration settings) throws MetaException {
    super(settings, null, false);
    boolean compact =
        MetastoreConf.getBoolVar(settings, MetastoreConf.ConfVars.USE_THRIFT_COMPACT_PROTOCOL);
    calls =
        new ThriftHiveMetastore.Client(
            compact ? new TCompactProtocol(getTTransport()) : new TBinaryProtocol(getTTransport()));
  }

  /** Returns the server's calls, as the Thrift interface has them. */
  ThriftHiveMetastore.Client calls() {
    return calls;
  }

  @Override
  public void createTable(Table table) throws TException {
    calls.create_table(table);
  }

  @Override
  @SuppressWarnings("checkstyle:MethodName")
  public void alter_table_with_environmentContext(
      String database, String name, Table table, EnvironmentContext context) throws TException {
    calls.alter_table_with_environment_context(database, name, table, context);
  }

  /** It is synchronized because another thread renews Iceberg's lock. */
  @Override
  public synchronized <R> R run(Action<R, IMetaStoreClient, TException> action) throws TException {
    return action.run(this);
  }

  @Override
  public <R> R run(Action<R, IMetaStoreClient, TException> action, boolean retry)
      throws TException {
    return run(action);
  }
}
