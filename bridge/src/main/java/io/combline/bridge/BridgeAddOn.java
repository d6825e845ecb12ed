package io.combline.bridge;

import io.combline.bridge.dialect.BridgeDialect;
import io.combline.bridge.dialect.MySqlStandIn;
import io.combline.bridge.dialect.OracleDialect;
import io.combline.bridge.dialect.PostgresStandIn;
import io.combline.bridge.table.BridgedServer;
import io.combline.core.model.SourceSettings;
import io.combline.core.spi.Source;
import io.combline.extractor.SourceAddOn;
import io.combline.extractor.query.SourceWithQueries;

/** Chooses the dialect by the URL. */
public final class BridgeAddOn implements SourceAddOn {
  @Override
  public Source open(SourceSettings settings) {
    BridgedServer server = new BridgedServer(settings, dialect(settings));
    Source tables = new BridgeSource(server);
    return settings.queries().isEmpty() ? tables : new SourceWithQueries(settings, tables, server);
  }

  private static BridgeDialect dialect(SourceSettings settings) {
    if (settings.url().startsWith("jdbc:debezium:postgresql://")) {
      return new PostgresStandIn(settings);
    }
    if (settings.url().startsWith("jdbc:debezium:mysql://")) {
      return new MySqlStandIn(settings);
    }
    return new OracleDialect(settings);
  }
}
