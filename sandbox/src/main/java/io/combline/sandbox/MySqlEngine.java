package io.combline.sandbox;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs MariaDB or MySQL, with a row log that Combline can read. */
record MySqlEngine(Flavor flavor, Path home, Path dir, List<String> extraOptions)
    implements DatabaseEngine {
  private static final List<String> DEFAULTS =
      List.of(
          "--bind-address=" + Ports.LOOPBACK,
          // There is no socket file, since its path could be too long.
          "--socket=",
          "--log-bin=binlog",
          "--relay-log=relay",
          "--binlog-format=ROW",
          "--binlog-row-image=FULL",
          "--binlog-row-metadata=FULL",
          "--character-set-server=utf8mb4",
          "--max-allowed-packet=1G",
          "--max-connections=500",
          "--sync-binlog=0");

  @Override
  public String title() {
    return flavor.title;
  }

  @Override
  public String scheme() {
    return flavor.client;
  }

  @Override
  public String user() {
    return "root";
  }

  @Override
  public void initialize(Path data, Path log) throws IOException {
    Path input = Files.writeString(data.resolveSibling("input.sql"), flavor.initialSql(home));
    List<String> command = serverCommand(data);
    command.add(flavor.initializeOption);
    extraOptions.stream()
        .filter(option -> option.matches("--(lower.case.table.names|innodb.page.size)=.*"))
        .forEach(command::add);
    ServerProcess.start(flavor.title, command, dir, log, input).awaitSuccess();
  }

  @Override
  public ServerProcess start(Path data, int port, Path log) throws IOException {
    Path pidFile = dir.resolve(flavor.client + "-" + port + ".pid");
    Files.deleteIfExists(pidFile);
    List<String> command = serverCommand(data);
    command.addAll(DEFAULTS);
    command.addAll(flavor.options());
    command.addAll(List.of("--port=" + port, "--server-id=" + port, "--pid-file=" + pidFile));
    command.addAll(extraOptions);
    ServerProcess started = ServerProcess.start(flavor.title, command, dir, log);
    // The pid file shows that this server, and no other, got the port.
    started.awaitReady(() -> Files.exists(pidFile) && greets(port));
    return started;
  }

  @Override
  public List<String> client(int port, String database) {
    List<String> command =
        new ArrayList<>(
            List.of(
                home.resolve("bin").resolve(flavor.client).toString(),
                "--no-defaults",
                "--protocol=TCP",
                "--host=" + Ports.LOOPBACK,
                "--port=" + port,
                "--user=" + user(),
                "--comments",
                "--binary-mode",
                "--default-character-set=utf8mb4",
                "--max-allowed-packet=1G"));
    if (!database.isEmpty()) {
      command.add("--database=" + database);
    }
    return command;
  }

  private List<String> serverCommand(Path data) {
    List<String> command =
        new ArrayList<>(
            List.of(
                flavor.server(home).toString(),
                "--no-defaults",
                "--basedir=" + home,
                "--datadir=" + data,
                // Servers that share a temporary folder delete each other's files as they start.
                "--tmpdir=" + dir,
                "--innodb-flush-log-at-trx-commit=0",
                "--innodb-doublewrite=0"));
    if ("root".equals(System.getProperty("user.name"))) {
      command.add("--user=root");
    }
    return command;
  }

  private static boolean greets(int port) {
    try (Socket socket = new Socket()) {
      socket.connect(Ports.address(port));
      socket.setSoTimeout(5000);
      return socket.getInputStream().read() >= 0;
    } catch (IOException notYet) {
      return false;
    }
  }
}
