package io.combline.sandbox.server;

import io.combline.sandbox.ClusterFolder;
import io.combline.sandbox.Folders;
import io.combline.sandbox.Ports;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.FutureTask;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hive.service.server.HiveServer2;

/** The child JVM. Its arguments are the cluster's folder, its port and a temporary folder. */
public final class ClusterServer {
  private final ClusterFolder folder;
  private final int port;

  /** What has been started, newest first. */
  private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();

  private ClusterServer(ClusterFolder folder, int port) {
    this.folder = folder;
    this.port = port;
  }

  public static void main(String[] args) throws IOException {
    ClusterFolder folder = new ClusterFolder(Path.of(args[0]));
    try (FileChannel alive = folder.openServerLock()) {
      alive.lock();
      new ClusterServer(folder, Integer.parseInt(args[1])).serve(Path.of(args[2]));
    }
  }

  private void serve(Path temporaryFolder) {
    try {
      // Hadoop runs this before its own hooks close the file systems, and limits it to 30 s.
      ShutdownHookManager.get().addShutdownHook(this::stop, Integer.MAX_VALUE);
      start(temporaryFolder);
      Thread.currentThread().join();
    } catch (Throwable e) {
      // ServerProcess shows the user the line with this prefix.
      System.err.println("[ERROR] " + ExceptionUtils.getRootCauseMessage(e));
      System.err.println(ExceptionUtils.getStackTrace(e));
      System.exit(1);
    }
  }

  private void start(Path temporaryFolder) throws Exception {
    Workspace workspace = Workspace.open(folder, temporaryFolder);
    started.push(workspace);
    ClusterFolder plain = workspace.plain();
    System.setProperty("java.io.tmpdir", plain.scratch().toString());
    boolean fresh = prepareFirstStart();
    HiveSiteFiles.write(plain, port);

    FutureTask<MiniDFSCluster> hdfs =
        new FutureTask<>(() -> Hdfs.start(plain.hdfs(), port + 1, fresh));
    new Thread(hdfs, "start HDFS").start();
    started.push(Metastore.open(folder, fresh));
    HiveConf settings = new HiveConf();
    started.push(hdfs.get());

    HiveServer2 hive = new HiveServer2();
    hive.init(settings);
    hive.start();
    started.push(hive::stop);
    awaitListening(port);

    if (fresh || !Files.exists(folder.port())) {
      Files.writeString(folder.port(), port + "\n");
    }
    Files.deleteIfExists(folder.unfinished());
    started.push(() -> Files.deleteIfExists(folder.ready()));
    Files.writeString(folder.ready(), ProcessHandle.current().pid() + "\n");
  }

  /** Tells whether this is the first start, and clears what an interrupted one left. */
  private boolean prepareFirstStart() throws IOException {
    if (Files.exists(folder.unfinished())) {
      Folders.delete(folder.hdfs());
      Folders.delete(folder.metastore());
      return true;
    }
    if (Files.exists(folder.hdfs()) || Files.exists(folder.metastore())) {
      return false;
    }
    Files.createFile(folder.unfinished());
    return true;
  }

  // HiveServer2 binds its port on another thread.
  static void awaitListening(int port) throws IOException, InterruptedException {
    while (true) {
      try (Socket socket = new Socket()) {
        socket.connect(Ports.address(port));
        return;
      } catch (ConnectException notYet) {
        Thread.sleep(20);
      }
    }
  }

  private void stop() {
    for (AutoCloseable part : started) {
      try {
        part.close();
      } catch (Exception e) {
        System.err.println(ExceptionUtils.getStackTrace(e));
      }
    }
    // The other hooks would only wait for servers that are gone.
    Runtime.getRuntime().halt(0);
  }
}
