package io.combline.cli.wiring;

import io.combline.cli.config.Config;
import io.combline.cli.process.BackgroundThreads;
import io.combline.cli.process.Resources;
import io.combline.hdfs.FolderStorage;
import io.combline.hdfs.io.Kerberos;
import io.combline.hdfs.io.Storage;
import io.combline.hive.session.HiveSettings;
import io.combline.sandbox.Cluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives access to the storage and Hive that the config names. If it names none, a sandbox beside
 * the config file is started when it is first needed.
 */
public final class ClusterAccess {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterAccess.class);

  private final Optional<Config.ClusterSettings> configured;
  private final Path sandboxFolder;
  private final Resources resources;
  private final Map<String, FolderStorage> sourceStorages = new HashMap<>();
  private Config.@Nullable ClusterSettings settings;
  private @Nullable Storage storage;
  private volatile @Nullable Cluster sandbox;

  /**
   * @param configured empty to use the sandbox in that folder
   */
  public ClusterAccess(
      Optional<Config.ClusterSettings> configured, Path sandboxFolder, Resources resources) {
    this.configured = configured;
    this.sandboxFolder = sandboxFolder;
    this.resources = resources;
  }

  /** Returns false if the config uses a sandbox that was never started. */
  public boolean exists() {
    return configured.isPresent() || Files.exists(sandboxFolder);
  }

  public synchronized Config.ClusterSettings settings() {
    if (settings == null) {
      configured.ifPresent(own -> resources.add(Kerberos.logIn(own.keytab())));
      settings = configured.orElseGet(this::useSandbox);
    }
    return settings;
  }

  synchronized Storage storage() {
    if (storage == null) {
      storage = resources.add(Storage.open(settings().storage()));
    }
    return storage;
  }

  /** Returns the same object every time, since it remembers the state that it last replayed. */
  public synchronized FolderStorage storageOf(String source) {
    return sourceStorages.computeIfAbsent(
        source, name -> new FolderStorage(storage().source(name)));
  }

  private Config.ClusterSettings useSandbox() {
    Cluster started = startSandbox();
    sandbox = started;
    resources.onClose(this::closeSandbox);
    return new Config.ClusterSettings(
        started.hdfsUri() + "/combline",
        Optional.of(new HiveSettings(started.hiveUrl(), null, null)),
        Optional.empty());
  }

  private Cluster startSandbox() {
    return Cluster.running(sandboxFolder)
        .orElseGet(
            () -> {
              LOG.info("Starting the sandbox (HDFS and Hive) in {}", sandboxFolder);
              return Cluster.start(sandboxFolder);
            });
  }

  private void closeSandbox() {
    Cluster current = sandbox;
    if (current != null) {
      current.close();
    }
  }

  /**
   * Starts the sandbox again whenever it ends. It may belong to another command, which can end
   * before this one.
   */
  public void keepSandboxUp() {
    Optional<HiveSettings> hive = settings().hive();
    if (sandbox == null) {
      return;
    }
    LOG.info("Query the views with `combline sql`, or at {}", hive.orElseThrow());
    BackgroundThreads.start(
        "sandbox-keeper",
        () -> {
          for (Cluster current = sandbox; current != null; current = sandbox) {
            current.waitFor();
            sandbox = resources.closed() ? null : startSandbox();
          }
        });
  }
}
