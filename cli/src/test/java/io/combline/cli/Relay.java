package io.combline.cli;

import io.combline.sandbox.Cluster;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Passes loopback connections on to a server, so that a test can take that server away. */
final class Relay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final int serverPort;
  private volatile Consumer<String> observer = sent -> {};
  private volatile boolean down;
  private volatile CompletableFuture<Boolean> frozen = CompletableFuture.completedFuture(true);

  Relay(int serverPort) throws IOException {
    this.serverPort = serverPort;
    start(this::accept);
  }

  static Relay toHive(Cluster cluster) throws IOException {
    return new Relay(URI.create(cluster.hiveUrl().replaceFirst("^jdbc:", "")).getPort());
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Shows each piece that a client sends to the observer, just before it is passed on. */
  void observe(Consumer<String> newObserver) {
    observer = newObserver;
  }

  void down() {
    down = true;
    sockets.forEach(this::drop);
  }

  /** Keeps the connections open and passes nothing on, as a server that hangs would. */
  void freeze() {
    frozen = new CompletableFuture<>();
  }

  void up() {
    frozen.complete(true);
    down = false;
  }

  /** By the kernel's keep-alive timer of a client's socket, if one is running. */
  Optional<Duration> untilNextProbe() throws IOException {
    return Pattern.compile(":%04X 01 \\S+ 02:(\\w+)".formatted(port()))
        .matcher(
            Files.readString(Path.of("/proc/net/tcp")) + readIfPresent(Path.of("/proc/net/tcp6")))
        .results()
        .map(timer -> Duration.ofMillis(10 * Long.parseLong(timer.group(1), 16)))
        .findAny();
  }

  private static String readIfPresent(Path file) throws IOException {
    return Files.exists(file) ? Files.readString(file) : "";
  }

  private void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
      sockets.add(client);
      sockets.add(server);
      start(() -> pass(client, server, sent -> observer.accept(sent)));
      start(() -> pass(server, client, answer -> {}));
    }
  }

  private void pass(Socket from, Socket to, Consumer<String> seen) throws IOException {
    try {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      byte[] buffer = new byte[1 << 16];
      for (int count = 0; count >= 0 && !down; count = in.read(buffer)) {
        frozen.join();
        seen.accept(new String(buffer, 0, count, StandardCharsets.ISO_8859_1));
        to.getOutputStream().write(buffer, 0, count);
      }
    } finally {
      drop(from);
      drop(to);
    }
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private interface Work {
    void untilClosed() throws IOException;
  }

  private static void start(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.untilClosed();
              } catch (IOException closed) {
                Thread.currentThread().interrupt();
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    down();
    frozen.complete(true);
  }
}
