package io.combline.cli.wiring;

import io.combline.changes.StoredMergeCheck;
import io.combline.cli.config.Config;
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

/** Puts Hive's views, merges and queries together as the engine wants them for one source. */
public record HiveQueryEngine(MergeContext context) implements QueryEngine {
  public static HiveQueryEngine of(
      Config config, String source, SourceFolder folder, HiveSettings hive, Progress progress) {
    return new HiveQueryEngine(
        new MergeContext(
            source,
            folder,
            hive,
            config.merges(),
            config.rules(source).history().retention(),
            new StoredMergeCheck(folder),
            progress));
  }

  @Override
  public Views openViews() {
    SourceFolder folder = context.folder();
    return new HiveViews(
        context.hive(), context.name(), folder.location(), new FolderStorage(folder).commits()::at);
  }

  @Override
  public Maintenance openMaintenance(Compactions compactions) {
    return new HiveMaintenance(context, compactions);
  }

  @Override
  public Reader openReader() {
    return new LiveViewReader(HiveSession.open(context.hive()));
  }
}
