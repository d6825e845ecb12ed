package io.combline.sandbox;

import static org.awaitility.Awaitility.await;

import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * HiveServer2 3.1.3 on Java 8, with ZooKeeper's lock manager. It starts with an empty metastore.
 */
public final class Hive3 extends Guest {
  private String login = "";

  private Hive3(Path folder) {
    super(folder);
  }

  static Hive3 on(Path folder, URI hdfs) {
    Hive3 hive = new Hive3(folder);
    hive.start(List.of(), false, List.of("-Dsandbox.hdfs=" + hdfs));
    return hive;
  }

  /**
   * With SQL-standard authorization.
   *
   * @param transactionManager DbTxnManager as HDP has it, or DummyTxnManager for ZooKeeper's locks
   */
  public static Hive3 authorizing(Path folder, URI hdfs, String transactionManager) {
    List<String> options = new ArrayList<>(List.of("-Dsandbox.hdfs=" + hdfs));
    options.add("-Dhive.txn.manager=org.apache.hadoop.hive.ql.lockmgr." + transactionManager);
    Ensemble.AUTHORIZATION.forEach((name, value) -> options.add("-D" + name + "=" + value));
    Hive3 hive = new Hive3(folder);
    hive.start(List.of(), false, options);
    return hive;
  }

  /** With Kerberos, as the user hive. */
  public static Hive3 secured(Path folder, SecureHdfs hdfs, boolean impersonating) {
    Hive3 hive = new Hive3(folder);
    String principal = "hive/localhost@EXAMPLE.COM";
    hive.login = ";principal=" + principal;
    // Tez wants its folder to belong to the query's user, and uses the same path on the local disk.
    String scratch = hive.folder + "/tmp/sessions";
    hdfs.order("-mkdir", "-p", scratch);
    hdfs.order("-chmod", "1777", scratch);
    hive.start(
        List.of(hdfs.settings()),
        impersonating,
        List.of(
            "-Dsandbox.hdfs=" + SecureHdfs.ADDRESS,
            hdfs.realmOption("1d"),
            "-Dhive.exec.scratchdir=" + scratch,
            "-Dhive.server2.authentication=KERBEROS",
            "-Dhive.server2.authentication.kerberos.principal=" + principal,
            "-Dhive.server2.authentication.kerberos.keytab=" + hdfs.keytab("hive")));
    return hive;
  }

  private void start(List<Path> settings, boolean impersonating, List<String> options) {
    Stream<String> own =
        Stream.of(
            "-Duser.timezone=America/New_York", "-Dhive.server2.enable.doAs=" + impersonating);
    start(
        TestServers.java8Home(),
        "hive3.Hive3Server",
        settings,
        Stream.concat(own, options.stream()).toList());
    // HiveServer2 binds its port on another thread.
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(() -> new Socket(Ports.LOOPBACK, port).close());
  }

  public String url() {
    return "jdbc:hive2://%s:%d/default%s".formatted(Ports.LOOPBACK, port, login);
  }

  public String metastoreUri() {
    return "thrift://%s:%d".formatted(Ports.LOOPBACK, port + 2);
  }
}
