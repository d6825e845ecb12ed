package io.combline.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A real database server in a child process, on a free loopback port, with a log that Combline can
 * read. It trades safety from power loss for speed, and ends when this JVM does.
 */
public final class Database implements AutoCloseable {
  private final DatabaseEngine engine;
  private final Path dir;
  private final int port = Ports.freeRange(1);
  private @Nullable ServerProcess server;

  private Database(DatabaseEngine engine, Path dir) {
    this.engine = engine;
    this.dir = dir.toAbsolutePath();
  }

  /** Starts the embedded MariaDB. Options such as {@code --skip-log-bin} override the defaults. */
  public static Database mariaDb(Path dir, String... extraServerOptions) {
    try {
      return start(Flavor.MARIADB, MariaDbBinaries.home(), dir, extraServerOptions);
    } catch (IOException e) {
      throw new SandboxException(
          "Cannot unpack MariaDB: %s\nSet XDG_CACHE_HOME to a folder with 400 MB free."
              .formatted(e),
          e);
    }
  }

  /** Starts the MySQL that is installed in {@code home}, with GTIDs on. */
  public static Database mysql(Path home, Path dir, String... extraServerOptions) {
    return start(Flavor.MYSQL, home, dir, extraServerOptions);
  }

  /** Starts the embedded PostgreSQL 14. Options are written like {@code --wal_level=replica}. */
  public static Database postgres(Path dir, String... extraServerOptions) {
    try {
      return start("PostgreSQL 14", PostgresEngine.embeddedHome(), dir, extraServerOptions);
    } catch (IOException e) {
      throw new SandboxException("Cannot unpack PostgreSQL: " + e, e);
    }
  }

  /** Starts the PostgreSQL that is installed in {@code home}. */
  public static Database postgres(Path home, Path dir, String... extraServerOptions) {
    return start("PostgreSQL", home, dir, extraServerOptions);
  }

  private static Database start(String title, Path home, Path dir, String... extraOptions) {
    DatabaseEngine engine =
        new PostgresEngine(
            title, home.toAbsolutePath(), dir.toAbsolutePath(), List.of(extraOptions));
    return start(engine, home.resolve("bin/postgres"), dir);
  }

  private static Database start(Flavor flavor, Path home, Path dir, String... extraOptions) {
    DatabaseEngine engine =
        new MySqlEngine(flavor, home.toAbsolutePath(), dir.toAbsolutePath(), List.of(extraOptions));
    return start(engine, flavor.server(home), dir);
  }

  private static Database start(DatabaseEngine engine, Path program, Path dir) {
    if (!Files.isExecutable(program)) {
      throw new SandboxException(
          "Cannot run %s: %s is not a program.".formatted(engine.title(), program));
    }
    Database database = new Database(engine, dir);
    database.restart();
    return database;
  }

  public boolean isPostgres() {
    return engine instanceof PostgresEngine;
  }

  public int port() {
    return port;
  }

  /** Ends in a slash, so that a database's name can be appended. */
  public String jdbcUrl() {
    return "jdbc:" + engine.scheme() + "://" + Ports.LOOPBACK + ":" + port + "/";
  }

  public String user() {
    return engine.user();
  }

  public String password() {
    return "";
  }

  /** Shuts the server down, if it runs, and waits for it. */
  public synchronized void stop() {
    if (server != null) {
      server.stop();
      server = null;
    }
  }

  /** Stops the server if it runs, then starts it with the same port, data and options. */
  public synchronized void restart() {
    stop();
    Path data = dir.resolve(engine.scheme() + "-data");
    try {
      if (!Files.exists(data)) {
        initialize(data);
      }
      server = engine.start(data, port, log());
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  /**
   * Runs a file through the command-line client, in one connection, and fails at its first error.
   *
   * @param database an existing database to start in, or empty for none
   */
  public void runScript(String database, Path sqlFile) {
    if (!Files.isReadable(sqlFile)) {
      throw new SandboxException("Cannot run " + sqlFile + ": there is no such readable file.");
    }
    List<String> command = engine.client(port, database);
    try {
      Path log = Files.createTempFile(dir, "script", ".log");
      ServerProcess.start(sqlFile.toString(), command, dir, log, sqlFile.toAbsolutePath())
          .awaitSuccess();
      Files.delete(log);
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  @Override
  public void close() {
    stop();
  }

  /** Returns a title such as "MariaDB", which names a parameterized test's run. */
  @Override
  public String toString() {
    return engine.title();
  }

  /** Builds the data folder under another name, so that a crash leaves no half of one. */
  private void initialize(Path data) throws IOException {
    Path unfinished = Files.createTempDirectory(Files.createDirectories(dir), "unfinished");
    try {
      Path newData = Files.createDirectory(unfinished.resolve("data"));
      engine.initialize(newData, log());
      Files.move(newData, data);
    } finally {
      Folders.delete(unfinished);
    }
  }

  private Path log() {
    return dir.resolve(engine.scheme() + ".log");
  }

  private SandboxException unusable(IOException cause) {
    return new SandboxException(
        "Cannot use %s for %s: %s\nChoose a folder that you can write to."
            .formatted(dir, engine.title(), cause),
        cause);
  }
}
