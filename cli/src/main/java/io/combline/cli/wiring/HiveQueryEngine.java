package io.combline.cli.wiring;

import io.combline.changes.StoredMergeCheck;
import io.combline.changes.StoredTableMerger;
import io.combline.cli.config.Config;
import io.combline.core.model.TimeEncoding;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.Compactions;
import io.combline.core.spi.Maintenance;
import io.combline.core.spi.Progress;
import io.combline.core.spi.QueryEngine;
import io.combline.core.spi.Views;
import io.combline.hdfs.FolderStorage;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hive.publish.HiveViews;
import io.combline.hive.session.HiveSession;
import io.combline.hive.session.HiveSettings;
import io.combline.hive.session.LiveViewReader;
import io.combline.workflows.HiveMaintenance;
import io.combline.workflows.merge.MergeContext;
import java.io.Reader;

/**
 * Implements the engine's {@link QueryEngine} for one source, with Hive's views, merges and
 * queries.
 */
public record HiveQueryEngine(MergeContext context, CommitLog commits) implements QueryEngine {
  public static HiveQueryEngine of(
      Config config, String source, FolderStorage storage, HiveSettings hive, Progress progress) {
    SourceFolder folder = storage.folder();
    return new HiveQueryEngine(
        new MergeContext(
            source,
            folder,
            hive,
            config.merges(),
            config.rules(source).history().retention(),
            new StoredMergeCheck(folder),
            new StoredTableMerger(folder, config.merges().partBytes()),
            progress),
        storage.commits());
  }

  @Override
  public Views openViews() {

    return new HiveViews(context.hive(), context.name(), context.folder().location(), commits::at);
  }

  @Override
  public Maintenance openMaintenance(Compactions compactions) {
    return new HiveMaintenance(context, compactions);
  }

  @Override
  public TimeEncoding timeEncoding() {
    try (HiveSession session = HiveSession.open(context.hive())) {
      return session.server().timeEncoding();
    }
  }

  @Override
  public Reader openReader() {
    return new LiveViewReader(HiveSession.open(context.hive()));
  }
}
