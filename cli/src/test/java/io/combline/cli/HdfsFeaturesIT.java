package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import io.combline.sandbox.ObserverHdfs;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.server.namenode.ha.ObserverReadProxyProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files of many blocks, erasure-coded folders and Observer NameNodes. */
class HdfsFeaturesIT {
  private static final byte[] BYTES = {1, 2, 3};

  private static ObserverHdfs observed;

  private static ObserverHdfs observed() throws Exception {
    if (observed == null) {
      observed = new ObserverHdfs(TestServers.newFolder("observer"));
    }
    return observed;
  }

  @AfterAll
  static void stop() {
    if (observed != null) {
      observed.close();
    }
  }

  /** The shared cluster's one DataNode could not hold an erasure-coded file. */
  private static String erasureCodedFolder() throws IOException {
    Path folder = new Path("/tests/" + Project.uniqueName("striped"));
    Hdfs.fileSystem().mkdirs(folder);
    ((DistributedFileSystem) Hdfs.fileSystem()).setErasureCodingPolicy(folder, "RS-6-3-1024k");
    return TestServers.cluster().hdfsUri() + folder.toString();
  }

  private static List<LocatedFileStatus> files(String folder) throws IOException {
    List<LocatedFileStatus> found = new ArrayList<>();
    RemoteIterator<LocatedFileStatus> files =
        FileSystem.get(URI.create(folder), new Configuration()).listFiles(new Path(folder), true);
    while (files.hasNext()) {
      found.add(files.next());
    }
    return found;
  }

  private static long blocksForcedToDisk() throws IOException {
    int port =
        Arrays.stream(((DistributedFileSystem) Hdfs.fileSystem()).getDataNodeStats())
            .findFirst()
            .orElseThrow()
            .getInfoPort();
    URI metrics =
        URI.create(
            "http://127.0.0.1:" + port + "/jmx?qry=Hadoop:service=DataNode,name=DataNodeActivity*");
    try (InputStream in = metrics.toURL().openStream()) {
      return new ObjectMapper().readTree(in).findValue("FsyncCount").asLong();
    }
  }

  @Test
  void forcesEveryBlockOfALargeFileToDisk() throws Exception {
    int blocks = 30;
    Configuration settings = new Configuration();
    settings.setInt("dfs.blocksize", 1 << 20);
    String location = TestServers.cluster().hdfsUri() + "/tests/" + Project.uniqueName("blocks");
    long before = blocksForcedToDisk();

    try (Storage storage = Storage.open(location, settings)) {
      storage.source("s").write("large", out -> out.write(new byte[blocks << 20]));
    }

    await().until(() -> blocksForcedToDisk() >= before + blocks);
    Hdfs.delete(location);
  }

  @Test
  void writesReplicatedFilesInAnErasureCodedFolder() throws Exception {
    String location = erasureCodedFolder();
    try (Storage storage = Storage.open(location)) {
      SourceFolder folder = storage.source("s");
      folder.write("written", out -> out.write(BYTES));
      folder.putIfAbsent("put", BYTES);
      try (OutputStream out = folder.create("created")) {
        out.write(BYTES);
      }
      assertThatThrownBy(() -> folder.create("created")).hasMessageContaining("already exists");
    }
    assertThat(files(location))
        .hasSize(3)
        .allSatisfy(
            file -> {
              assertThat(file.isErasureCoded()).isFalse();
              assertThat(file.getLen()).isEqualTo(BYTES.length);
              assertThat(file.getPermission()).hasToString("rw-r-----");
            });
  }

  @Test
  void refusesAnErasureCodedFolderBehindViewFs() throws Exception {
    String striped = erasureCodedFolder();
    Configuration settings = new Configuration();
    settings.set("fs.viewfs.mounttable.all.link./striped", striped);
    settings.set("fs.viewfs.mounttable.all.link./plain", striped + "-not");
    try (Storage storage = Storage.open("viewfs://all/striped", settings)) {
      assertThatThrownBy(() -> storage.source("s").putIfAbsent("put", BYTES))
          .hasMessageContainingAll("viewfs://all/striped/s", "hdfs ec -setPolicy -replicate");
    }
    assertThat(files(striped)).isEmpty();
    try (Storage storage = Storage.open("viewfs://all/plain", settings)) {
      assertThat(storage.source("s").putIfAbsent("put", BYTES)).isTrue();
    }
  }

  @Test
  void refusesAHiveThatCouldReadThePast(@TempDir java.nio.file.Path folder) throws Exception {
    String host = TestServers.cluster().hdfsUri().getHost();
    // Hive only shows these settings, since it has opened its file system already.
    String url =
        "%s?dfs.client.failover.proxy.provider.%s=%s"
            .formatted(
                TestServers.cluster().hiveUrl(), host, ObserverReadProxyProvider.class.getName());
    String period = "dfs.client.failover.observer.auto-msync-period." + host;
    Project project = new Project(folder, url + ";" + period + "=500ms");
    project.source(
        Schema.create(TestServers.mariaDb(), "shop", "CREATE TABLE t (id INT PRIMARY KEY)"));
    assertThat(project.attempt("sync").expect(1).err()).contains("Observer", period + "=0");
    assertThat(Hdfs.exists(project.storageFolder())).isFalse();

    project.set("hive", "{url: \"%s;%s=0\"}".formatted(url, period)).run("sync");
  }

  @Test
  @Tag("long")
  void hiveMergesIntoErasureCodedParts(@TempDir java.nio.file.Path folder) throws Exception {
    Schema schema = Schema.create(TestServers.mariaDb(), "shop");
    schema.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, note TEXT)",
        "INSERT INTO t SELECT seq, sha2(seq, 512) FROM seq_1_to_20000");
    Project project =
        new Project(
            folder, TestServers.cluster().hiveUrl(), observed().activeAddress(), "/striped/all");
    String source = project.source(schema);
    project.run("sync");
    schema.execute("UPDATE t SET note = 'new' WHERE id % 1000 = 0");
    project.run("sync");
    assertThat(files(project.storage())).isNotEmpty().noneMatch(LocatedFileStatus::isErasureCoded);

    project.run("merge");
    assertThat(files(project.storage())).anyMatch(LocatedFileStatus::isErasureCoded);
    project.assertViewsEqualSources();
    project.run("verify");
    project.run("remove", source, "--yes");
  }

  @Test
  @Tag("long")
  void seesEachFileOfAnotherProcessThatAnOrdinaryClientMisses() throws Exception {
    Configuration settings = new Configuration();
    settings.addResource(new Path(observed().settings().toUri()));
    int missed = 0;
    try (Storage writer = Storage.open(observed().activeAddress() + "/read");
        Storage reader = Storage.open(ObserverHdfs.ADDRESS + "/read", settings);
        FileSystem ordinary = FileSystem.newInstance(URI.create(ObserverHdfs.ADDRESS), settings)) {
      for (int n = 0; n < 8; n++) {
        writer.source("s").putIfAbsent("f" + n, BYTES);
        missed += ordinary.exists(new Path("/read/s/f" + n)) ? 0 : 1;
        assertThat(reader.source("s").names("")).contains("f" + n);
      }
    }
    assertThat(missed).isPositive();
  }
}
