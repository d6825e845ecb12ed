package io.combline.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * Hive as a secured cluster has it: ZooKeeper, a metastore, and HiveServer2s in JVMs of their own.
 * They have SQL-standard authorization with its default whitelist, and ZooKeeper's lock manager.
 */
public final class Ensemble implements AutoCloseable {
  /** The password of {@link #keyStore}. */
  public static final String STORE_PASSWORD = "st0re-s3cret";

  /**
   * These settings turn on SQL-standard authorization, which installs the whitelist as Ranger does.
   */
  static final Map<String, String> AUTHORIZATION =
      Map.of(
          "hive.security.authorization.enabled",
          "true",
          "hive.security.authorization.manager",
          "org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd.SQLStdHiveAuthorizerFactory",
          "hive.security.authenticator.manager",
          "org.apache.hadoop.hive.ql.security.SessionStateUserAuthenticator");

  private static final int PORTS = 10;
  private static final int HEAP_GIB = 2;

  /** One HiveServer2. */
  public record Member(int port, ProcessHandle process) {
    /** Ends it as a crash would, so that ZooKeeper lists it for two more minutes. */
    public void kill() {
      process.destroyForcibly();
      process.onExit().join();
    }

    /** Makes it silent with its connections open, like a host that has lost its power. */
    public void freeze() throws IOException, InterruptedException {
      run("/bin/sh", "-c", "kill -STOP " + process.pid());
    }
  }

  private final Path folder;
  private final int port = Ports.freeRange(PORTS);
  private final Map<String, String> shared = new HashMap<>();
  private final List<Member> started = new CopyOnWriteArrayList<>();

  /** Starts ZooKeeper and the metastore. */
  public Ensemble(Path folder, URI hdfs) throws IOException, InterruptedException {
    this.folder = folder.toAbsolutePath();
    makeKeyStore();
    shared.put("fs.defaultFS", hdfs.toString());
    shared.put("hive.metastore.warehouse.dir", "/warehouses/" + folder.getFileName());
    shared.put("hive.server2.keystore.path", keyStore().toString());
    shared.put("hive.server2.keystore.password", STORE_PASSWORD);
    start("EnsembleServices", port, Map.of());
  }

  private void makeKeyStore() throws IOException, InterruptedException {
    run(
        Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
        "-genkeypair",
        "-keyalg",
        "EC",
        "-dname",
        "CN=localhost",
        "-ext",
        "SAN=dns:localhost,ip:" + Ports.LOOPBACK,
        "-keystore",
        keyStore().toString(),
        "-storepass",
        STORE_PASSWORD);
    // ZooKeeper trusts only a certificate that has an entry of its own.
    try {
      char[] password = STORE_PASSWORD.toCharArray();
      KeyStore keys = KeyStore.getInstance(keyStore().toFile(), password);
      keys.setCertificateEntry("trusted", keys.getCertificate("mykey"));
      try (OutputStream file = Files.newOutputStream(keyStore())) {
        keys.store(file, password);
      }
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private static void run(String... command) throws IOException, InterruptedException {
    assertThat(new ProcessBuilder(command).start().waitFor()).as(command[0]).isZero();
  }

  /** Holds the one certificate that all servers use, and its key. It is also the trust store. */
  public Path keyStore() {
    return folder.resolve("keys.p12");
  }

  /** The options of a URL that make a client trust the servers. */
  public String trustStoreOptions() {
    return ";sslTrustStore=%s;trustStorePassword=%s".formatted(keyStore(), STORE_PASSWORD);
  }

  /** The URL that finds the servers through these hosts of ZooKeeper. */
  public String url(String hosts) {
    return "jdbc:hive2://%s/;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=hiveserver2%s"
        .formatted(hosts, trustStoreOptions());
  }

  public String zooKeeper() {
    return Ports.LOOPBACK + ":" + (port + 1);
  }

  /** This port wants a certificate from the client too. */
  public String zooKeeperWithTls() {
    return Ports.LOOPBACK + ":" + (port + 2);
  }

  /** Starts a HiveServer2 with the binary transport and no TLS. */
  public Member startBinary() throws IOException {
    return startMember(Ports.freeRange(PORTS), Map.of());
  }

  /** Starts a HiveServer2 with the HTTP transport and TLS, at the path {@code cliservice}. */
  public Member startHttps() throws IOException {
    int own = Ports.freeRange(PORTS);
    return startMember(own, https(own));
  }

  /** As {@link #startHttps}, with Kerberos. It can run no job. */
  public Member startWithKerberos(SecureHdfs realm) throws IOException {
    int own = Ports.freeRange(PORTS);
    Map<String, String> settings = new HashMap<>(https(own));
    settings.put("hive.server2.authentication", "KERBEROS");
    settings.put("hive.server2.authentication.kerberos.principal", "hive/localhost@EXAMPLE.COM");
    settings.put("hive.server2.authentication.kerberos.keytab", realm.keytab("hive").toString());
    settings.put("hive.zookeeper.kerberos.enabled", "false");
    settings.put("hive.execution.engine", "mr");
    // Its scratch folders are on the ensemble's HDFS, which has no Kerberos.
    settings.put("ipc.client.fallback-to-simple-auth-allowed", "true");
    String[] krb5 = realm.realmOption("1d").substring("-D".length()).split("=", 2);
    settings.put(krb5[0], krb5[1]);
    return startMember(own, settings, realm.settings());
  }

  private static Map<String, String> https(int own) {
    return Map.of(
        "hive.server2.transport.mode", "http",
        "hive.server2.thrift.http.port", Integer.toString(own),
        "hive.server2.use.SSL", "true");
  }

  private Member startMember(int own, Map<String, String> more, Path... classes)
      throws IOException {
    Map<String, String> settings = new HashMap<>(more);
    settings.putAll(AUTHORIZATION);
    settings.put("hive.metastore.uris", "thrift://" + Ports.LOOPBACK + ":" + port);
    settings.put("hive.zookeeper.quorum", zooKeeper());
    settings.put("hive.server2.support.dynamic.service.discovery", "true");
    settings.put("hive.support.concurrency", "true");
    return start("EnsembleMember", own, settings, classes);
  }

  private Member start(String main, int own, Map<String, String> more, Path... classes)
      throws IOException {
    Map<String, String> settings = new HashMap<>(shared);
    settings.putAll(more);
    ClusterFolder home = new ClusterFolder(folder.resolve(Integer.toString(own)));
    Path[] classPath =
        Stream.concat(Stream.of(ServerJars.codeOf(Ensemble.class)), Stream.of(classes))
            .toArray(Path[]::new);
    ServerProcess server =
        new Launch(ZoneId.of("America/New_York"), HEAP_GIB, settings)
            .start(main, home, own, classPath);
    Member member = new Member(own, server.handle());
    started.add(member);
    return member;
  }

  /** The metastore's JVM and each HiveServer2. */
  public List<ProcessHandle> processes() {
    return started.stream().map(Member::process).toList();
  }

  @Override
  public void close() {
    started.forEach(Member::kill);
  }
}
