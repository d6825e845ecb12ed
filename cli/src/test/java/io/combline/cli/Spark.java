package io.combline.cli;

import io.combline.sandbox.Guest;
import io.combline.sandbox.TestServers;
import java.util.List;

/** An analyst's Spark SQL session on the metastore of the shared Hive 3. */
final class Spark implements Copies.Engine, AutoCloseable {
  private final Guest session = Guest.spark(TestServers.newFolder("spark"), TestServers.hive3());

  @Override
  public List<List<String>> query(String sql) {
    return session.order(sql).stream().map(row -> List.of(row.split("\t", -1))).toList();
  }

  @Override
  public void close() {
    session.close();
  }
}
